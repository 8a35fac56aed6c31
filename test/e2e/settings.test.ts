import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { call, play, spawn } from "../provider/script.ts";
import { ANY_HOST } from "../support/hosts.ts";
import { setUp } from "../support/setup.ts";
import { hasTmux, openTerminal } from "../support/tmux.ts";

const DATABASE_EXTENSION = `
import { Type } from "@sinclair/typebox";
export default function (pi) {
  for (const name of ["db_query", "db_drop"]) {
    const execute = async () => ({ content: [{ type: "text", text: "42 rows" }], details: {} });
    pi.registerTool({ name, label: name, description: "查询订单".repeat(40), parameters: Type.Object({}), execute });
  }
}`;

describe.each(ANY_HOST)("settings on the $name host", (host) => {
  it("hands out another extension's tools from two levels, and warns once of a name that matches nothing", async () => {
    const pi = await setUp(host, {
      agent: {
        "extensions/database.ts": DATABASE_EXTENSION,
        "tools.json": { readExtra: ["+db_*", "+db_qeury"], writeExtra: ["+db_drop", "+db_qeury"] },
      },
      files: {
        ".pi/agent/tools.json":
          '\uFEFF// Shared\r\n{ "ReadExtra": ["-db_drop", "-diff"], "writeExtra": ["edit", "DB_QUERY"], }\r\n',
      },
      script: play({
        trunk: [spawn("read", "Count the rows"), spawn("write", "Record the count")],
        w1: [call("db_query")],
        w2: [call("db_query")],
      }),
    });
    const { exitCode, stderr } = await pi.run("Go");
    const held = (session) => pi.requests(session)[0].tools.filter((name) => /^(db_.*|bash|edit|diff)$/.test(name));

    expect(exitCode).toBe(0);
    expect(held("trunk")).toEqual(["diff"]);
    expect(held("w1").sort()).toEqual(["bash", "db_query"]);
    expect(held("w2").sort()).toEqual(["db_query", "diff", "edit"]);
    for (const worker of ["w1", "w2"]) expect(pi.results(worker)).toEqual([{ text: "42 rows", isError: false }]);
    expect(stderr.match(/matches no tool/g)).toHaveLength(1);
    expect(stderr).toContain(`${join(pi.agentDir, "tools.json")}: "db_qeury" matches no tool`);
  });

  it("never advises handing out a tool that the user took away", async () => {
    const pi = await setUp(host, {
      agent: {
        "extensions/database.ts": DATABASE_EXTENSION.replace(
          '["db_query", "db_drop"]',
          '["mcp__db__get", "mcp__db__drop"]',
        ),
        "tools.json": { writeExtra: ["-*drop"] },
      },
      script: play({}),
    });
    expect((await pi.run("Go")).stderr.match(/"writeExtra".*/g)).toEqual(['"writeExtra": ["+mcp__db__get"]']);
  });

  it.runIf(hasTmux)(
    "finds a tool by its description in the picker, and saves the choice in a Notepad file",
    async () => {
      const pi = await setUp(host, {
        agent: {
          "extensions/database.ts": DATABASE_EXTENSION,
          "tools.json": '\uFEFF{\r\n  "common": ["+ls"] // 我的\r\n}',
        },
        script: play({}),
      });
      const terminal = openTerminal(pi, 60, 30, ["/orchestrator on"]);
      onTestFinished(terminal.close);
      await terminal.shows(/The orchestrator is on/);
      terminal.type("/orchestrator t");
      await terminal.shows(/Hand tools/);
      terminal.type("ools");
      // A completion that stayed open would swallow the Enter.
      await terminal.shows(/^(?!.*Hand tools).*\/orchestrator tools/s);
      terminal.press("Enter");
      await terminal.shows(/main +read +write/);
      terminal.type("订单");
      await terminal.shows(/Tools 1\/2 /);
      terminal.press("Down", "Left", "Enter");
      await terminal.shows(/→ db_query +· +\[yes\] +·/);
      terminal.press("Escape");
      await terminal.shows(/Save for all projects/);
      terminal.press("Enter");
      await terminal.shows(/Saved in/);
      expect(readFileSync(join(pi.agentDir, "tools.json"), "utf8")).toBe(
        '\uFEFF{\r\n  "common": ["+ls"], // 我的\r\n  "readExtra": ["+db_query"]\r\n}',
      );
    },
  );

  it("names the cause of each bad file once, and runs on with what holds", async () => {
    const pi = await setUp(host, {
      agent: { "tools.json": '{\n"common": ["read"]\n"readExtra": []}', "model-routing.json": '{"hihg": "a/b"}' },
      files: {
        ".pi/agent/tools.json": '{"readExtra": 7, "mainExtra": ["+edit"]}',
        ".pi/agent/subagent.json": { context: { truncate: { Bash: { char: 1 }, raed: {} } } },
      },
      script: play({ trunk: [spawn("read", "Look around"), "Finished."] }),
    });
    const { exitCode, stdout, stderr } = await pi.run("Go");

    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: "Finished." });
    expect(stderr.match(/tools\.json:3: not valid JSON: comma expected/g)).toHaveLength(1);
    expect(stderr).toContain(`${join(pi.cwd, ".pi/agent/tools.json")}:1: "readExtra" cannot be 7`);
    expect(stderr).toMatch(/model-routing\.json:1: unknown key "hihg".*"high"/);
    expect(stderr).toContain('The nearest known key is "context.truncate.bash.chars"');
    expect(stderr.match(/"\w+" in context.truncate.*/g)).toEqual([expect.stringMatching(/raed.*nearest is read/)]);
    expect(pi.requests()[0].tools).toEqual(expect.arrayContaining(["edit", "scratchpad"]));
    expect(pi.requests("w1")[0].tools).toContain("bash");
  });
});
