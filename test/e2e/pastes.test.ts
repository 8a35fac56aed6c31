// A long paste goes to the worker alone.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { call, handOff, play } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc } from "../support/rpc.ts";
import { setUp, testOnce } from "../support/setup.ts";

const logOf = (lines, word) =>
  Array.from({ length: lines }, (_, n) => `${word} ${n}: the request to the queue timed out after 30 s`).join("\n");
const PASTE = `Why does this fail?\n${logOf(1500, "pasted")}\nDo not touch the tests.`;
const countIn = ({ text }, part) => text.split(part).length - 1;
const savedIn = ({ text }) => [...text.matchAll(/It is in (.+)\]/g)].map(([, path]) => readFileSync(path, "utf8"));
const REDACTOR = `export default (pi) => pi.on("context", ({ messages }) =>
  ({ messages: JSON.parse(JSON.stringify(messages).replace(/BEGIN.*?END/g, "[hidden]")) }));`;
/** A report by a worker whose history has so many tokens. */
const reportAt = (tokens) => ({ text: "Done.", usage: { input_tokens: tokens, output_tokens: 2 } });

describe.each(HOSTS)("on the $name host", (host) => {
  test("the trunk sees its ends, and one worker gets it whole and goes on while a new one would get it too", async () => {
    const edit = call("write", { path: "a", content: "b" });
    const script = play({ trunk: [handOff(), handOff(), handOff()], w1: [reportAt(35_000), edit, reportAt(36_000)] });
    const pi = await setUp(host, { script });
    const rpc = startRpc(pi);
    for (const prompt of [PASTE, "Mend it.", "Now the docs."]) await rpc.prompt(prompt);
    await rpc.quit();

    const trunk = pi.requests();
    expect(trunk[0].text).toMatch(/^Why does this fail\?.*1502 lines.*Do not touch the tests\.$/s);
    expect(trunk.map(({ text }) => text.length < 4000)).toEqual([true, true, true]);
    expect([savedIn(trunk[2]), findBreaks(trunk)]).toEqual([[PASTE], []]);
    expect(pi.requests("w1").map((request) => countIn(request, PASTE))).toEqual([1, 1, 1]);
    // By the third prompt the paste is old, so a new worker gets only its ends, and is the cheaper one.
    const [next] = pi.requests("w2");
    expect([countIn(next, "pasted 750:"), countIn(next, "Do not touch the tests.")]).toEqual([0, 1]);
  });

  test("the output of ! reaches a new worker and a resumed one whole, and is redacted before it is cut or saved", async () => {
    const redacted = { one: `[hidden]\n${logOf(800, "first")}`, two: logOf(850, "second") };
    // The key is longer than the start that the trunk gets, so a cut would leave the redactor only a part of it.
    const files = { ...redacted, one: redacted.one.replace("[hidden]", `BEGIN\n${"s3cret\n".repeat(300)}END`) };
    const agent = { "extensions/redact.ts": REDACTOR };
    const pi = await setUp(host, { files, agent, script: play({ trunk: [handOff(), handOff()] }) });
    const rpc = startRpc(pi);
    for (const name of Object.keys(files)) {
      await rpc.send("bash", { command: `cat ${name}` });
      await rpc.prompt("Explain that.");
    }
    await rpc.quit();

    const trunk = pi.requests().at(-1);
    expect([savedIn(trunk), trunk.text.length < 8000]).toEqual([[redacted.one, files.two], true]);
    expect(pi.provider.requests.filter(({ text }) => text.includes("s3cret"))).toEqual([]);
    const seen = pi.requests("w1").map((request) => [countIn(request, redacted.one), countIn(request, files.two)]);
    expect(seen.flat()).toEqual([1, 0, 1, 1]);
  });

  testOnce(host)("a trunk that does the work itself gets it whole", async () => {
    const pi = await setUp(host, { script: play({}), agent: { "subagent.json": { orchestrator: "off" } } });
    const rpc = startRpc(pi);
    await rpc.prompt(PASTE);
    await rpc.quit();
    expect(countIn(pi.requests()[0], PASTE)).toBe(1);
  });
});
