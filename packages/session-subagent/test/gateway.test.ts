import { expect, test } from "vitest";
import { rankTools, summariseKinds } from "../src/tools/gateway-search.ts";

const tool = (name, description = "", properties = {}) => ({ name, description, parameters: { properties } });
const TOOLS = [
  tool("getUserProfile"),
  tool("db_drop_table", "Removes a table."),
  tool("db_query", "Runs SQL on a table."),
  tool("paint", "", { style: { type: "array", items: { properties: { colour: { enum: ["teal"] } } } } }),
  tool("tianqi", "查询城市的天气预报"),
  tool("odd", undefined, { a: true, b: null, c: { anyOf: [{ const: "zebra" }] } }),
];

test.each([
  ["user profiles", ["getUserProfile"]],
  ["tables", ["db_drop_table", "db_query"]],
  ["delete", ["db_drop_table"]],
  ["ask TianQi", ["tianqi"]],
  ["teal", ["paint"]],
  ["zebra", ["odd"]],
  ["明天天气", ["tianqi"]],
  ["GETUSERPROFILE", ["getUserProfile"]],
  ["array properties of the", []],
])("%s finds %j", (query, names) => {
  expect(rankTools(TOOLS, query).map(({ name }) => name)).toEqual(names);
});

test("the hint groups tools by their first noun, in any order, and is bounded", () => {
  const names = ["get_weather", "mcp__git__list_tags", "mcp__git__create_branch", "mcp__git__delete_branch"];
  expect(summariseKinds(names)).toBe("git (branch, tags), weather");
  expect(summariseKinds(names.toReversed())).toBe(summariseKinds(names));
  expect(summariseKinds(Array.from({ length: 500 }, (_, n) => `kind${n}`))).toMatch(/^(kind\d+, ){24}…$/);
});
