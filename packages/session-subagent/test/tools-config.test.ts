import { expect, it } from "vitest";
import { findUnmatched, mergeTools, toolsOf } from "../src/config/tools.ts";
import { SPAWN_TOOLS } from "../src/contract.ts";

const COMMON = ["read", "scratchpad", "task", "git_read", "diff"];
const REGISTERED = [...COMMON, "bash", "edit", "write", ...Object.values(SPAWN_TOOLS), "db_query", "db_Drop"];

const merge = (user = {}, project = {}) =>
  mergeTools([
    { file: "user.json", scope: "user", value: user },
    { file: "project.json", scope: "project", value: project },
  ]);

it("gives each holder its default tools", () => {
  expect(toolsOf("trunk", merge(), REGISTERED)).toEqual([...COMMON, SPAWN_TOOLS.read, SPAWN_TOOLS.write]);
  expect(toolsOf("read", merge(), REGISTERED)).toEqual([...COMMON, "bash"]);
  expect(toolsOf("write", merge(), REGISTERED)).toEqual([...COMMON, "bash", "edit", "write"]);
  expect(toolsOf("full", merge({ common: ["-*"] }), REGISTERED)).toEqual(REGISTERED);
});

it.each([
  [["db_query"], undefined, ["db_query"]],
  [["+db_query"], ["-bash"], ["edit", "write", "db_query"]],
  [["+db_query"], ["edit"], ["edit"]],
  [["-db_drop", "DB_*"], undefined, ["db_query"]],
  [["-bash", "+bash", "+db_query", "-db_query"], undefined, ["bash", "edit", "write"]],
  [["+db_query"], [], []],
  [[], ["+edit"], ["edit"]],
  [["!bash"], undefined, []],
])("merges the user's %j and the project's %j into %j", (user, project, expected) => {
  const tools = merge({ common: [], writeExtra: user }, { writeExtra: project });
  expect(toolsOf("write", tools, REGISTERED)).toEqual(expected);
});

it("takes a common tool from one holder alone", () => {
  const tools = merge({ mainExtra: ["-diff"] });
  expect(toolsOf("trunk", tools, REGISTERED)).not.toContain("diff");
  expect(toolsOf("read", tools, REGISTERED)).toContain("diff");
});

it("never lets a read worker edit or spawn a writer, and says so", () => {
  const tools = merge({ common: ["*"], readExtra: ["+Edit", "-write"] });
  expect(toolsOf("read", tools, REGISTERED)).toEqual([...COMMON, "bash", SPAWN_TOOLS.read, "db_query", "db_Drop"]);
  expect(findUnmatched(tools, REGISTERED)).toEqual([expect.stringMatching(/^user.json: "Edit" in readExtra has no/)]);
});

it("warns once for each name that matches nothing, with the file that has it", () => {
  const tools = merge(
    { readExtra: ["+db_qeury", "+semble_*", "+semble_search"], writeExtra: ["+db_qeury"] },
    { readExtra: ["-mcp_*", "+DB_QUERY"] },
  );
  expect(findUnmatched(tools, REGISTERED)).toEqual([
    'user.json: "db_qeury" matches no tool.',
    'project.json: "mcp_*" matches no tool.',
  ]);
  expect(findUnmatched(merge(), [])).toEqual([]);
});
