import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { FORMAT_VERSION } from "../../packages/session-subagent/src/store/format.ts";
import { call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const WINDOW = 100_000;
const read = call("read", { path: "big.txt", offset: 1, limit: 900 });
/** About 9,000 tokens, with signed thinking. */
const look = { ...read, thinking: "Look again." };
const looks = (count) => Array(count).fill(look);
/** A step after which the provider says that the history has this size. */
const at = (tokens, reply = look) => ({ ...reply, usage: { input_tokens: tokens, output_tokens: 10 } });
const isSummary = ({ tools }) => tools.length === 0;
const compactions = (entries) => entries.filter(({ type }) => type === "compaction");
const sizeOf = ({ body }) => JSON.stringify(body).length / 4;

function start(
  host,
  sessions,
  summaries = [],
  { context = { masking: false }, agent = {}, extensions = [PACKAGES.subagent] } = {},
) {
  const script = play(sessions);
  return setUp(host, {
    extensions,
    models: [model("main", 5, { contextWindow: WINDOW, reasoning: true })],
    files: { "big.txt": "a line of forty characters, or so it is\n".repeat(900) },
    agent: {
      "subagent.json": { context },
      "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidy up\n---\nAlways sort the imports.",
      ...agent,
    },
    script: (request) => (isSummary(request) ? (summaries.shift() ?? { text: "The gist." }) : script(request)),
  });
}

describe.each(HOSTS)("compaction on the $name host", (host) => {
  test("the trunk compacts twice in one tool loop, and the result holds in later runs and after a restart", async () => {
    const plan = call("task", { action: "plan", steps: ["Look"] });
    const trunk = [plan, ...looks(15), "First.", at(72_000, { text: "Second." }), look, "Third.", look, "Fourth."];
    const pi = await start(host, { trunk: trunk.toSpliced(17, 0, ...looks(2)) }, [
      { text: "Gist 1." },
      { text: "Gist 2." },
    ]);
    const first = await pi.run("/skill:tidy Mind the commas.", "And then?", "And after that?");
    expect([first.stdout, first.stderr]).toEqual(["Third.", ""]);
    expect((await pi.run("--continue", "Once more")).stdout).toBe("Fourth.");

    const { requests } = pi.provider;
    const summaries = requests.filter(isSummary);
    const after = summaries.map((request) => requests[requests.indexOf(request) + 1]);
    expect(summaries).toHaveLength(3);
    expect(Math.max(...requests.map(sizeOf))).toSatisfy((size) => size > 0.6 * WINDOW && size < 0.72 * WINDOW);
    expect(JSON.stringify(summaries.map(({ body }) => body))).not.toContain("cache_control");
    expect(summaries[1].text).toContain("Gist 1.");
    for (const [index, { text }] of after.slice(0, 2).entries()) {
      expect(text).toMatch(new RegExp(`Gist ${index + 1}.*shared plan.*sort the imports.*Mind the commas`, "s"));
    }
    // The third came before a prompt's first request.
    expect(after[2].text).toMatch(/The gist.*sort the imports.*And after that\?$/s);
    expect(requests.at(-1).text.startsWith(after[2].text)).toBe(true);
    expect(JSON.stringify(requests.at(-1).body)).toContain('"signature"');
    expect(after[0].system).toBe(requests[0].system);
    expect(readFileSync(/in full: (.*)\]/.exec(after[0].text)[1], "utf8")).toContain(pi.read("big.txt").trim());

    const [entry] = compactions(readSession(pi.agentDir).trunk);
    expect(entry.details.subagent).toMatchObject({ version: FORMAT_VERSION, provider: "scripted", model: "main" });
    expect(entry.details.subagent.usage.input).toBe(Math.ceil(sizeOf(summaries[0])));
    expect(entry.usage).toEqual(host.name === "new" ? entry.details.subagent.usage : undefined);
  });

  test("a worker keeps its task, outlives bad summaries, pays for them, and is not summarised after its report", async () => {
    const small = call("read", { path: "big.txt", offset: 1, limit: 1 });
    const pi = await start(
      host,
      {
        trunk: ["w1", "w2", "w3"].map((id) => spawn("read", `Count the lines, ${id}.\nTwice.`, { mode: "fresh" })),
        // An error, then nothing until it has grown; an empty summary; and a good one at the next crossing.
        w1: [
          ...looks(3),
          ...[41_000, 42_000, 43_000, 48_000, 49_000, 30_000, 41_000].map((tokens) => at(tokens, small)),
          look,
          at(95_000, { text: "900 lines." }),
        ],
        // What is kept is over the threshold by itself.
        w2: [...looks(2), together(read, read, read, read, read), small, small, small, "Still 900."],
        // Masking keeps what is sent small, while what is stored grows past the window.
        w3: [...looks(24).map((step) => at(20_000, step)), at(41_000), look, "Again 900."],
      },
      [{ error: { status: 500, message: "Broken" } }, { text: " " }],
      { context: { compactAt: 40, keepSteps: 2 }, extensions: [PACKAGES.subagent, PACKAGES.orchestrator] },
    );
    const { stdout, stderr } = await pi.run("Count.");
    expect(stdout, stderr).toBe("Done.");
    expect(stderr.match(/Could not compact/g)).toHaveLength(2);
    expect(
      pi.provider.requests.map((request) => (isSummary(request) ? "S" : (request.worker?.id[1] ?? "t"))).join(""),
    ).toBe(`t1111S111S111S11t222S2222t${"3".repeat(25)}S33t`);
    expect(Math.max(...pi.provider.requests.filter(isSummary).map(sizeOf))).toBeLessThan(0.25 * WINDOW);

    const session = readSession(pi.agentDir);
    for (const id of ["w1", "w2", "w3"]) {
      expect(pi.requests(id).at(-1).text).toMatch(
        new RegExp(`The gist.*# Task for ${id}\nCount the lines, ${id}.\nTwice.`, "s"),
      );
      expect(compactions(session.branch(id))).toHaveLength(1);
    }
    const branch = session.branch("w1");
    const bills = branch.flatMap((entry) => (entry.details ?? entry.data)?.subagent?.usage ?? []);
    const total = [...bills, ...branch.flatMap(({ message }) => message?.usage ?? [])].reduce(
      (sum, { cost }) => sum + cost.total,
      0,
    );
    expect(bills).toHaveLength(2);
    expect(branch.findLast(({ customType }) => customType === "subagent-end").data.cost).toBeCloseTo(total);
  });

  test.each(["a veto", "Esc"])("it obeys pi's switch, %s and an extension's summary, and mends pi's", async (stop) => {
    const isEsc = stop === "Esc";
    const hook = `let calls = 0;
      export default (pi) => pi.on("session_before_compact", ({ preparation, customInstructions }) => {
        if (customInstructions) return;
        return calls++ ? { compaction: { ...preparation, summary: "Their gist." } } : { cancel: ${!isEsc} };
      });`;
    const small = call("read", { path: "big.txt", offset: 1, limit: 1 });
    const summaries = [];
    const trunk = [...looks(4), at(75_000), "Off.", look, "Mended.", ...looks(2), at(71_000, small)];
    const pi = await start(host, { trunk: [...trunk, at(82_000, small), look, "On."] }, summaries, {
      agent: { "extensions/hook.ts": hook },
    });
    const rpc = startRpc(pi);
    await rpc.send("set_auto_compaction", { enabled: false });
    await rpc.prompt("/skill:tidy Go.");
    expect(pi.provider.requests.filter(isSummary)).toEqual([]);

    await rpc.send("compact", { customInstructions: "Briefly" });
    await rpc.send("set_auto_compaction", { enabled: true });
    const before = pi.provider.requests.length;
    await rpc.prompt("Next.");
    expect(pi.provider.requests.at(-1).text).toMatch(/The gist.*sort the imports.*Next\./s);

    if (isEsc) summaries.push({ text: "Half", fault: "stall" });
    const run = rpc.prompt("More.");
    if (isEsc) {
      await until(() => summaries.length === 0);
      await rpc.send("abort");
      await run;
      expect(compactions(readSession(pi.agentDir).trunk)).toHaveLength(1);
      await rpc.prompt("Go on.");
    }
    await run;
    expect((await rpc.send("get_last_assistant_text")).text).toBe("On.");
    expect(pi.provider.requests.at(-1).text).toMatch(/Their gist.*sort the imports.*More\./s);
    expect(pi.provider.requests.slice(before).some(isSummary)).toBe(isEsc);
    expect(compactions(readSession(pi.agentDir).trunk)).toHaveLength(2);
    await rpc.quit();
  });
});
