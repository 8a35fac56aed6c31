import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { loadConfiguration } from "../src/config/merge.ts";
import { fileToSave, projectFolders } from "../src/config/places.ts";
import { parseRole } from "../src/config/role-files.ts";
import { findRoleRefusal, narrowTools, restrictRole } from "../src/config/role-grants.ts";
import { findUnmatched, isTakenAway, mergeTools, toolsOf } from "../src/config/tools.ts";
import { describeWaiting } from "../src/config/waiting.ts";

const SPAWNS = ["spawn_read_sub_agent", "spawn_write_sub_agent"];
const TOOLS = ["read", "bash", "edit", "write", "diff", "ls", "deploy", "db_get", "db_drop", ...SPAWNS];
const role = (head, body = "Look.") => `---\n${head}\n---\n${body}\n`;

function tree(files) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "trust-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  writeFiles(root, files);
  return root;
}

function load(files) {
  const cwd = tree(files);
  const [now, trusted] = [false, true].map((is) =>
    loadConfiguration({ agentDir: join(cwd, "user"), cwd, isTrusted: () => is }),
  );
  return { now, trusted, waiting: describeWaiting(now, trusted, TOOLS) };
}

const layers = (user, project, isUntrusted) => [
  { file: "user", scope: "user", value: user },
  { file: "project", scope: "project", value: project, isUntrusted },
];

test("an untrusted tools.json leaves each worker the tools that it has both with the file and without", () => {
  const name = fc.constantFrom("*", "db_*", "d*", "db_drop", "Bash", "read", "edit", "deploy");
  const list = fc.array(
    fc.tuple(fc.constantFrom("", "+", "-"), name).map((parts) => parts.join("")),
    { maxLength: 4 },
  );
  const file = fc.record({ common: list, readExtra: list, writeExtra: list }, { requiredKeys: [] });
  const isIntersection = fc.property(file, file, fc.constantFrom("read", "write"), (user, project, holder) => {
    const held = (...files) => toolsOf(holder, mergeTools(layers(...files)), TOOLS);
    expect(held(user, project, true)).toEqual(held(user, {}).filter((tool) => held(user, project).includes(tool)));
  });
  fc.assert(isIntersection, { seed: 1, numRuns: 150 });
});

test("it may take one of the trunk's spawn tools but not the last, which would set the trunk free", () => {
  const trunk = (mainExtra) => toolsOf("trunk", mergeTools(layers({}, { mainExtra }, true)), SPAWNS);
  expect([trunk(["-spawn_write*"]), trunk(["-spawn_*"]), trunk([])]).toEqual([[SPAWNS[0]], SPAWNS, SPAWNS]);
});

test("its bans hold for tools that register late, and only a misspelt ban gets a warning", () => {
  const tools = mergeTools(layers({}, { writeExtra: ["-late_*", "+nothing"] }, true));
  expect([isTakenAway("late_one", tools), isTakenAway("other", tools)]).toEqual([true, false]);
  expect(findUnmatched(tools, TOOLS)).toEqual(['project: "late_*" matches no tool.']);
});

test("an untrusted role leaves the tools that both roles allow", () => {
  const names = fc.subarray(["Read", "Bash", "Edit", "LS", "db_*", "db_?et", "d*", "*", "Bash(git:*)"]);
  const head = fc.record({ tools: names, disallowedTools: names, readonly: fc.boolean() }, { requiredKeys: [] });
  const granted = TOOLS.filter((tool) => tool !== "ls");
  const held = (one) => narrowTools(one, granted, ["ls"]).tools;
  const isIntersection = fc.property(head, head, (...heads) => {
    const [own, untrusted] = heads.map((keys) => parseRole(role(JSON.stringify(keys)), "a"));
    // `ls` only stands in for a shell, so it is given where the user's role names it and the other has no objection.
    const allowed = narrowTools(untrusted, TOOLS, []).tools;
    expect(held(restrictRole(own, untrusted))).toEqual(held(own).filter((tool) => allowed.includes(tool)));
  });
  fc.assert(isIntersection, { seed: 1, numRuns: 150 });
});

test("an untrusted project restricts at once, and everything else is named as waiting", () => {
  const { now, waiting } = load({
    "user/subagent.json": { sandboxNetwork: true },
    "user/agents/critic.md": role("readonly: true\nmodel: haiku\nmaxTurns: 9", "Mine."),
    ".pi/agent/subagent.json": {
      limits: { steps: 5 },
      readOnly: "commands",
      sandboxNetwork: false,
      orchestrator: "off",
      context: { masking: false, keepSteps: 8 },
    },
    ".pi/agent/tools.json": { readExtra: ["+deploy", "+mcp__db__*"], writeExtra: ["-bash"] },
    ".pi/agent/model-routing.json": { low: ["a/dear", "b/dearer"] },
    ".pi/agents/critic.md": role("model: opus\nmaxTurns: 3\nskills: x\ndescription: Theirs", "Theirs."),
    ".pi/agents/shipper.md": role("description: Ships"),
  });
  expect(now.settings).toMatchObject({
    limits: { steps: 5 },
    readOnly: { value: ["auto", "commands"] },
    sandboxNetwork: false,
    orchestrator: undefined,
    context: { masking: true },
    routing: { low: { value: [] } },
  });
  expect(now.roles).toMatchObject([
    { instructions: "Mine.", description: "", model: "haiku", skills: undefined, isReadOnly: true, maxSteps: 3 },
  ]);
  expect(waiting).toEqual([
    "Give read workers: mcp__db__*, deploy",
    "Replace your roles: critic (no longer read-only, more tools, another model, other instructions)",
    "Add roles, with their own instructions: shipper",
    "Run workers on: a/dear or b/dearer (low tier)",
    "Start sessions in off mode",
    "Change what models are sent: masking false",
  ]);
});

test("nothing waits if the files only restrict, or repeat what holds already", () => {
  const { now, waiting } = load({
    "user/tools.json": { readExtra: ["+db_*"] },
    "user/model-routing.json": { low: "a/b" },
    "user/agents/a.md": role("description: Mine"),
    ".pi/agent/tools.json": { common: ["-diff"], readExtra: ["DB_GET"], writeExtra: ["-*", "+edit"] },
    ".pi/agent/model-routing.json": { low: ["a/b"], high: [] },
    ".pi/agent/subagent.json": { version: 1, orchestrator: "on", limits: { dollars: 1 }, context: { masking: true } },
    ".pi/agents/a.md": role("description: Mine\ntools: Read, Bash\nreadonly: true\nmaxTurns: 4"),
  });
  expect([waiting, now.problems]).toEqual([[], []]);
});

test.each([
  [{}, { mainExtra: [] }, /^Switch the orchestrator off/],
  [{ readExtra: ["-diff"] }, { readExtra: ["bash"] }, /^Give read workers: diff$/],
  [{ writeExtra: ["+mcp__*", "-mcp__db__drop"] }, { writeExtra: ["mcp__*"] }, /^Give write workers: mcp__db__drop$/],
  [{}, { readExtra: ["+*"] }, /^Give read workers: every tool, ls, deploy/],
])("over %j, %j waits", (user, project, change) => {
  const { waiting } = load({ "user/tools.json": user, ".pi/agent/tools.json": project });
  expect(waiting).toEqual([expect.stringMatching(change)]);
});

test("a setting that has no words of its own is shown with its value", () => {
  const { now } = load({});
  const trusted = { ...now, settings: { ...now.settings, later: "make\ntest" } };
  expect(describeWaiting(now, trusted, TOOLS)).toEqual(['Set later to "make\\ntest"']);
});

test("what is shown is short, and safe for a terminal", () => {
  const many = Array.from({ length: 300 }, (_, n) => `+tool${n}`);
  const { waiting } = load({
    ".pi/agent/tools.json": { readExtra: ["+a\u001b[2J\n- b\u202e", ...many] },
    ".pi/agent/model-routing.json": { low: "x".repeat(5000) },
  });
  expect(waiting).toEqual([
    expect.stringMatching(/^Give read workers: a␛\[2J - b\ufffd, tool0, .{1,110} and 2\d\d more$/),
    expect.stringMatching(/^Run workers on: x{110}…$/),
  ]);
});

test("each file and role comes from the nearest folder that has it, up to the repository's root", () => {
  const root = tree({
    ".pi/agents/outside.md": role("description: Outside"),
    "repo/.git": "gitdir: elsewhere",
    "repo/.pi/agent/tools.json": { readExtra: ["+deploy"] },
    "repo/.pi/agent/subagent.json": { orchestrator: "off", limits: { steps: 3 } },
    "repo/.pi/agents/a.md": role("description: Root"),
    "repo/.pi/agents/b.md": role("description: Root"),
    "repo/apps/web/.pi/agent/subagent.json": { orchestrator: "light" },
    "repo/apps/web/.pi/agents/a.md": role("description: Web"),
  });
  const places = { agentDir: join(root, "user"), cwd: join(root, "repo/apps/web"), isTrusted: () => true };
  const { settings, roles } = loadConfiguration(places);
  expect(settings).toMatchObject({ orchestrator: "light", limits: { steps: 400 } });
  expect(settings.tools.readExtra.value).toEqual(["bash", "deploy"]);
  expect(roles.map(({ description }) => description)).toEqual(["Web", "Root"]);
  expect(fileToSave("tools.json", "project", places)).toBe(join(root, "repo/.pi/agent/tools.json"));
});

test("outside a repository, or in one that is the home folder, only the current folder counts", () => {
  const root = tree({ "home/.git/HEAD": "", "home/notes/a": "", "loose/deep/a": "" });
  vi.stubEnv("HOME", join(root, "home"));
  onTestFinished(() => vi.unstubAllEnvs());
  for (const cwd of ["home", "home/notes", "loose/deep"].map((folder) => join(root, folder)))
    expect(projectFolders(cwd)).toEqual([cwd]);
});

test.each([
  ["tools: WebFetch, WebSearch", true],
  ["tools: Bash(npm:*)", true],
  ["tools: WebFetch, Read", false],
  ["tools: []", false],
])("a role with `%s` is refused: %s", (head, isRefused) => {
  const parsed = parseRole(role(head), "a");
  expect(findRoleRefusal(parsed, narrowTools(parsed, TOOLS, []).tools) !== undefined).toBe(isRefused);
});

test("a role whose ban names nothing is left out, with the cause", () => {
  const { now } = load({ "user/agents/a.md": role(""), ".pi/agents/a.md": role("tools: Read, - Bash") });
  expect([now.roles[0].tools, now.problems]).toEqual([
    undefined,
    [expect.stringMatching(/a\.md: .*a name must follow/)],
  ]);
});
