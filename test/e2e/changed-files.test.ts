import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together, waitFor } from "../provider/script.ts";
import { ANY_HOST, HOSTS } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp } from "../support/setup.ts";

const write = (path, content = "new") => call("write", { path, content });
const edit = (path, oldText, newText) => call("edit", { path, edits: [{ oldText, newText }] });
const outcomes = (pi) => messagesOf(readSession(pi.agentDir).trunk, "toolResult").map(({ details }) => details);
const changed = (text) => /^Changed: (.*)$/m.exec(text)?.[1].split(", ").sort();

const EXTENSION = `import { writeFileSync } from "node:fs";
export default (pi) => {
  pi.on("tool_call", ({ input }) => (input.content === "denied" ? { block: true, reason: "No." } : undefined));
  pi.registerTool({ name: "generate", label: "generate", description: "Generate", parameters: { type: "object", properties: {} },
    execute: async () => { writeFileSync("generated", ""); return { content: [{ type: "text", text: "ok" }] }; } });
}`;

test.each(HOSTS)("undo finds the file that the $name host took a path to mean", async (host) => {
  const names = ["@types/a.d.ts", "types/a.d.ts", "会議\u3000メモ.md", "会議 メモ.md", "it\u2019s.md", "url.md"];
  const steps = () =>
    together(write(names[0]), write(names[2]), edit("it's.md", "old", "new"), write(`file://${pi.cwd}/url.md`));
  const pi = await setUp(host, {
    files: Object.fromEntries(names.map((name) => [name, "old"])),
    script: play({ trunk: [spawn("write", "Write")], w1: [steps] }),
  });
  const listed = readdirSync(pi.cwd, { recursive: true });
  await pi.run("Go.", "/undo");

  expect(changed(pi.results()[0].text)).toEqual(
    host.name === "new"
      ? ["@types/a.d.ts", "it\u2019s.md", "url.md", "会議\u3000メモ.md"]
      : [`file:${pi.cwd}/url.md`, "types/a.d.ts", "会議 メモ.md"],
  );
  expect(names.map((name) => readFileSync(join(pi.cwd, name), "utf8"))).toEqual(names.map(() => "old"));
  expect(readdirSync(pi.cwd, { recursive: true })).toEqual(listed);
});

describe.each(ANY_HOST)("changed files on the $name host", (host) => {
  test("each worker lists its own, and may not write over another's edit through a link", async () => {
    const after = (worker, requests, step) => () => until(() => pi.requests(worker)[requests]).then(() => step);
    const userSaves = () => {
      writeFileSync(join(pi.cwd, "users"), "");
      return together(edit("a", "one", "1"), edit("a", "two", "2"), edit("b", "absent", "x"), write("c", "denied"));
    };
    const pi = await setUp(host, {
      git: true,
      files: { a: "one two", b: "b", gone: "", ".gitignore": "*.log" },
      agent: {
        "extensions/mine.ts": EXTENSION,
        "tools.json": { writeExtra: ["+generate"], mainExtra: ["+spawn_full_sub_agent"] },
      },
      script: play({
        trunk: [together(spawn("write", "One"), spawn("write", "Two")), spawn("full", "Three")],
        w1: [bash("rm gone; ln -s a link; touch 日本"), call("generate"), userSaves, after("w2", 1, { text: "Done." })],
        w2: [after("w1", 3, together(write("./link"), write("b"), write("c"), write("x.log")))],
        w3: [write("a", "three"), spawn("write", "Four")],
        w4: [write("a", "four"), bash("touch nested; git add -A; git commit -qm x")],
      }),
    });
    await pi.run("Go.");

    expect(pi.results("w2").map(({ isError }) => isError)).toEqual([true, false, false, false]);
    expect(pi.results("w2")[0].text).toContain("Read it again");
    expect(pi.results().map(({ text }) => changed(text))).toEqual([
      ["a", "generated", "gone", "link", "日本"],
      ["b", "c", "x.log"],
      ["a", "nested"],
    ]);
    const contents = outcomes(pi).map(({ fileLog }) =>
      fileLog.changes
        .filter(({ path }) => path === "a")
        .flatMap(({ before, after }) => [before, after].map(pi.readKept)),
    );
    expect(contents).toEqual([["one two", "1 2"], [], ["1 2", "four"]]);
  });

  test("the footer says what is not certain", async () => {
    const pi = await setUp(host, {
      git: true,
      script: play({
        trunk: [together(spawn("write", "One"), spawn("write", "Two")), spawn("write", "Three")],
        w1: [bash(`touch .git/started; ${waitFor("shared")}`)],
        w2: [bash(`${waitFor(".git/started")}; touch shared`)],
        w3: [bash("mv .git moved")],
      }),
    });
    await pi.run("Go.");
    expect(pi.results().map(({ text }) => text)).toEqual([
      expect.stringContaining("Maybe by w2, running at once: shared"),
      expect.stringContaining("Maybe by w1, running at once: shared"),
      expect.stringMatching(/may be incomplete: .*not a git repository/),
    ]);
  });

  test("a command that Esc stops half-way counts", async () => {
    const pi = await setUp(host, {
      git: true,
      script: play({ trunk: [spawn("write", "Go")], w1: [bash("touch half; sleep 60; touch whole")] }),
    });
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "Go." });
    await until(() => existsSync(join(pi.cwd, "half")));
    await rpc.send("abort");
    const result = await until(() => messagesOf(readSession(pi.agentDir).trunk, "toolResult")[0]);
    expect(changed(result.content[0].text)).toEqual(["half"]);
  });
});
