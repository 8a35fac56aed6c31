import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { HOSTS } from "../../../test/support/hosts.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import { loadRoles, parseRole } from "../src/config/role-files.ts";
import { narrowTools, resolveRoleModel } from "../src/config/role-grants.ts";

const file = (head, body = "Look.\n\n---\n\nReport.") => `---\n${head}\n---\n\n${body}\n`;
const SCOUT = file("name: scout\ndescription: Finds things\ntools: Read, Grep\nmodel: haiku");

function load(files, isProjectTrusted = true) {
  const cwd = mkdtempSync(join(tmpdir(), "roles-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFiles(cwd, files);
  return loadRoles({ agentDir: join(cwd, "user"), cwd, isTrusted: () => isProjectTrusted });
}

test.each(HOSTS)("reads the example roles of the $name host", ({ dir }) => {
  const role = parseRole(readFileSync(join(dir, "examples/extensions/subagent/agents/scout.md"), "utf8"), "x");
  expect(role).toMatchObject({
    name: "scout",
    tools: ["read", "grep", "find", "ls", "bash"],
    model: "claude-haiku-4-5",
  });
});

test.each([
  ["a.md", `\uFEFF${SCOUT.replaceAll("\n", "\r\n")}`],
  ["a.MD", `\n${SCOUT.replace("name: scout", "Name: Scout").replace("tools", "TOOLS")}`],
  ["Scout.md", SCOUT.replace("name: scout", "color: red")],
  ["a.md", SCOUT.replace("Read, Grep", "\n  - Read\n  - Grep")],
  ["a.md", SCOUT.replace("things", 'things Examples:\\n\\n<example>\nContext: a: b\nuser: "Hi" there\n</example>')],
])("%s reads as the clean file: %j", (name, text) => {
  const scout = { name: "scout", description: "Finds things", tools: ["Read", "Grep"], model: "haiku" };
  const roles = [{ ...scout, instructions: "Look.\n\n---\n\nReport." }];
  expect(load({ [`user/agents/${name}`]: text })).toEqual({ roles, problems: [] });
});

test.each([
  ["No front matter", "must start with front matter"],
  ["---\ntools: Read\nNever closed", "between two --- lines"],
  [file("tools: [Read"), "not valid YAML"],
  [file("description: a: b\n  tools: Read"), "not valid YAML"],
  [file("description: 查找\ntools：Read"), "not valid YAML"],
  [file("tools: Read\nTools: Bash"), "set twice"],
  [file("denyCommands: rm"), "looks like a restriction"],
  [file("hooks:\n  PreToolUse:\n    - matcher: Bash"), "PreToolUse hook may restrict it"],
  [file("permission:\n  deny: [Edit]"), "cannot be enforced"],
  [file("name: x", "x".repeat(70_000)), "limit of 64 KB"],
  [SCOUT, 'a.md has the name "scout" too'],
])("a broken file gets one message, and the others hold: %#", (text, cause) => {
  const { roles, problems } = load({
    "user/agents/a.md": SCOUT,
    "user/agents/b.md": text,
    "user/agents/README.md": "Hi",
  });
  expect(roles.map(({ name }) => name)).toEqual(["scout"]);
  expect(problems).toEqual([expect.stringMatching(`b.md: .*${cause}`)]);
});

test("a misspelt key gets a warning, and so does any other that would matter", () => {
  const { roles, problems } = load({ "user/agents/a.md": file("tool: Read\nmode: x\nhooks: x\ncolor: x") });
  expect([roles.length, problems]).toEqual([
    1,
    [expect.stringMatching(/a.md: unknown key "tool".*"tools"/), expect.stringContaining('"hooks"')],
  ]);
});

test("the project's role wins, if it is trusted", () => {
  const files = { "user/agents/a.md": SCOUT, ".pi/agents/b.md": file("name: SCOUT", "Ours.") };
  expect(load(files).roles).toMatchObject([{ instructions: "Ours." }]);
  expect(load(files, false).roles).toMatchObject([{ model: "haiku" }]);
});

test.each([
  ["tools: Read, Grep, Glob", "read grep find", ""],
  ["tools: read write WebFetch", "read", "write WebFetch"],
  ["tools: Bash(git:*), Bash(npm test, a b)", "git_read", "Bash(git:*) Bash(npm test, a b)"],
  ["tools: mcp__db, TodoWrite", "task mcp__db__get", ""],
  ["tools: []", "", ""],
  ['tools: "*"\ndisallowedTools: Bash(rm:*), mcp__*, git_*', "read task", ""],
])("%j keeps %j", (head, kept, missing) => {
  const granted = ["read", "bash", "task", "git_read", "mcp__db__get", "mcp__db2__get"];
  const result = narrowTools(parseRole(file(head), "x"), granted, ["grep", "find", "ls"]);
  expect([result.tools.join(" "), result.missing.join(" ")]).toEqual([kept, missing]);
});

test.each([
  ["Sonnet", "a/claude-sonnet-4-10", "medium"],
  ["haiku", undefined, "low"],
  ["opus", "b/claude-opus-4", "high"],
  ["inherit", "a/main", undefined],
  ["claude-haiku-4:high", "b/claude-haiku-4", "low"],
  ["b/main", "b/main", undefined],
  ["gone", undefined, undefined],
])("model: %s is %s", (written, name, tier) => {
  const names =
    "b/claude-opus-4 b/main b/claude-haiku-4 a/claude-3-7-sonnet a/claude-sonnet-4-20250514 a/claude-sonnet-4-10 a/claude-sonnet-4-5 a/main";
  const usable = names.split(" ").map((one) => ({ provider: one[0], id: one.slice(2) }));
  const found = resolveRoleModel(written, { own: usable.at(-1), routed: [{ model: usable[0] }], usable });
  const { provider, id } = found.choice?.model ?? {};
  expect([id && `${provider}/${id}`, found.tier, found.isMissing]).toEqual([name, tier, !name]);
});

test.each([
  ["permission: {edit: deny}", "read bash"],
  ["permission: {bash: {'git *': allow, '*': ask}}", "read edit write"],
  ["permission: {'*': deny, read: allow}", "read"],
  ["excludeTools: write", "read bash edit"],
  ["disallowedTools: Write; Edit", "read bash"],
  ["tools: {write: false, bash: true}", "read bash edit"],
  ["tools: all", "read bash edit write"],
  ["tools: all, -bash, -write", "read edit"],
  ["tools: -bash", "read edit write"],
  ["readonly: true", "read bash"],
])("a role with `%s` has %s", (line, tools) => {
  expect(narrowTools(parseRole(file(line), "a"), ["read", "bash", "edit", "write"], []).tools.join(" ")).toBe(tools);
});

test("a tier, or the spawning session's model, may end in a thinking level", () => {
  const available = { own: { provider: "a", id: "main" }, routed: [], usable: [] };
  expect(resolveRoleModel("high:low", available)).toEqual({ tier: "high", thinkingLevel: "low", isMissing: false });
  expect(resolveRoleModel("inherit:low", available).choice).toEqual({ model: available.own, thinkingLevel: "low" });
});

test.each([
  "steps: [read]",
  "thinking: {type: x}",
  "skills: [{name: x}]",
  "maxTurns: 0",
  "sandbox: false",
  "codeBlocks: true",
])("a role with `%s` loads, as in 0.1.0, with a warning", (line) => {
  const { roles, problems } = load({ "user/agents/a.md": file(line) });
  expect([roles.length, problems]).toEqual([1, [expect.stringContaining("is ignored")]]);
});
