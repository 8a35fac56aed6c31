import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { call, play, spawn } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { setUp } from "../support/setup.ts";

const DATABASE_EXTENSION = `
import { Type } from "@sinclair/typebox";
export default function (pi) {
  for (const name of ["db_query", "db_drop"]) {
    const execute = async () => ({ content: [{ type: "text", text: "42 rows" }], details: {} });
    pi.registerTool({ name, label: name, description: name, parameters: Type.Object({}), execute });
  }
}`;

describe.each(HOSTS)("settings on the $name host", (host) => {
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

  it("names the cause of each bad file once, and runs on with what holds", async () => {
    const pi = await setUp(host, {
      agent: { "tools.json": '{\n"common": ["read"]\n"readExtra": []}', "model-routing.json": '{"hihg": "a/b"}' },
      files: { ".pi/agent/tools.json": '{"readExtra": 7, "mainExtra": ["+edit"]}' },
      script: play({ trunk: [spawn("read", "Look around"), "Finished."] }),
    });
    const { exitCode, stdout, stderr } = await pi.run("Go");

    expect({ exitCode, stdout }).toEqual({ exitCode: 0, stdout: "Finished." });
    expect(stderr.match(/tools\.json:3: not valid JSON: comma expected/g)).toHaveLength(1);
    expect(stderr).toContain(`${join(pi.cwd, ".pi/agent/tools.json")}:1: "readExtra" cannot be 7`);
    expect(stderr).toMatch(/model-routing\.json:1: unknown key "hihg".*"high"/);
    expect(pi.requests()[0].tools).toEqual(expect.arrayContaining(["edit", "scratchpad"]));
    expect(pi.requests("w1")[0].tools).toContain("bash");
  });
});
