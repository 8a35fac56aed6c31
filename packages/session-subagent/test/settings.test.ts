import { mkdtempSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, onTestFinished } from "vitest";
import { JSON_SCHEMAS, SCHEMAS_FOLDER } from "../../../scripts/schemas.ts";
import { writeFiles } from "../../../test/support/scratch.ts";
import { parseSettings } from "../src/config/loader.ts";
import { loadSettings } from "../src/config/merge.ts";
import { DEFAULT_TOOLS_CONFIG, SUBAGENT_SCHEMA, TOOLS_SCHEMA } from "../src/config/schemas.ts";

function folders(user = {}, project = {}) {
  const root = mkdtempSync(join(tmpdir(), "settings-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const places = { agentDir: join(root, "agent"), cwd: join(root, "project"), isTrusted: () => true };
  writeFiles(places.agentDir, user);
  writeFiles(join(places.cwd, ".pi/agent"), project);
  return places;
}

function loadTools(content) {
  const places = folders({ "tools.json": content });
  const { settings, problems } = loadSettings(places);
  const file = join(places.agentDir, "tools.json");
  return { tools: settings.tools, problems: problems.map((problem) => problem.replace(file, "FILE")) };
}

describe("two levels", () => {
  const user = { "tools.json": { readExtra: ["+a"] }, "model-routing.json": { high: "p/big", low: ["p/a", "p/b"] } };
  const project = { "tools.json": { readExtra: ["+b"] }, "model-routing.json": { high: "q/big:high" } };

  it("gives the defaults when there is no file", () => {
    const { settings, problems } = loadSettings({ ...folders(), agentDir: "missing", cwd: "missing" });
    expect(problems).toEqual([]);
    expect(settings.tools.common).toEqual({ value: DEFAULT_TOOLS_CONFIG.common, files: [] });
    expect(settings.routing.low).toEqual({ value: [], files: [] });
  });

  it("lets the project win key by key, and names the files", () => {
    const places = folders(user, project);
    const dirs = [places.agentDir, join(places.cwd, ".pi/agent")];
    const { tools, routing } = loadSettings(places).settings;
    expect(tools.readExtra).toMatchObject({ value: ["bash", "a", "b"], files: dirs.map((d) => join(d, "tools.json")) });
    expect(routing.high).toEqual({ value: ["q/big:high"], files: [join(dirs[1], "model-routing.json")] });
    expect(routing.low).toEqual({ value: ["p/a", "p/b"], files: [join(dirs[0], "model-routing.json")] });
  });

  it("takes no tool or model from an untrusted project", () => {
    const { tools, routing } = loadSettings({ ...folders(user, project), isTrusted: () => false }).settings;
    expect([tools.readExtra.value, routing.high.value]).toEqual([["bash", "a"], ["p/big"]]);
  });

  it("reads one folder once, even by two names", () => {
    const places = folders({}, project);
    const agentDir = join(places.cwd, "link");
    symlinkSync(join(places.cwd, ".pi/agent"), agentDir, "junction");
    expect(loadSettings({ ...places, agentDir }).settings.tools.readExtra.value).toEqual(["bash", "b"]);
  });
});

it.each([
  ["a byte-order mark and CRLF", '\uFEFF{\r\n"readExtra": ["+db"]\r\n}\r\n'],
  ["comments and trailing commas", '// mine\n{ /* db */ "readExtra": ["+db",], }'],
  ["another letter case", '{"READEXTRA": ["+db"]}'],
  ["stray spaces", '{"readExtra ": [" + db "]}'],
  ["a harmless repeat", '{"readExtra": ["+db"], "readextra": ["+db"]}'],
  ["version and $schema", '{"$schema": "x", "version": 1, "readExtra": ["+db"]}'],
])("reads a file with %s as a clean one", (_, text) => {
  expect(loadTools(text)).toMatchObject({ tools: { readExtra: { value: ["bash", "db"] } }, problems: [] });
});

it.each(["", "// nothing yet\n"])("takes the empty file %j quietly", (text) => {
  expect(loadTools(text).problems).toEqual([]);
});

it.each([
  ['"readExtras": ["x"]', /^FILE:3: unknown key "readExtras".*nearest known key is "readExtra"/],
  ['"read_extra": ["x"]', /nearest known key is "readExtra"/],
  ['"__proto__": {"readExtra": ["x"]}', /^FILE:3: unknown key "__proto__"/],
  ['"readExtra": "x"', /^FILE:3: "readExtra" cannot be "x".*Expected: A list/],
  ['"readExtra": ["x",\r\n7]', /^FILE:4: "readExtra" cannot hold 7/],
  ['"readExtra": ["+"]', /^FILE:3: "readExtra" cannot hold "\+"/],
  ['"readExtra": ["x"],\n"ReadExtra": ["y"]', /^FILE:4: "readExtra" is set twice/],
])("drops %s alone", (member, message) => {
  const { tools, problems } = loadTools(`{\n"common": ["read"],\n${member}}`);
  expect(problems).toEqual([expect.stringMatching(message)]);
  expect([tools.common.value, tools.readExtra.value]).toEqual([["read"], ["bash"]]);
});

it.each([
  ["a missing comma", '{"common": []\n"readExtra": []}', /^FILE:2: not valid JSON: comma expected/],
  ["a list at the top", '["read"]', /^FILE:1: the settings must be one object/],
  ["a newer version", '{"common": [],\n"version": 2}', /^FILE:2: version 2 is newer/],
  ["deep nesting", "[".repeat(60_000), /^FILE:1: nested more than 20 levels/],
  ["too many bytes", `{"common": []}${" ".repeat(70_000)}`, /^FILE: .*limit of 64 KB/],
  ["UTF-16", Buffer.from('\uFEFF{"common": []}', "utf16le"), /^FILE: it is not UTF-8.*UTF-16.*Save it as UTF-8/],
])("ignores a file with %s, and says why", (_, content, message) => {
  const { tools, problems } = loadTools(content);
  expect(problems).toEqual([expect.stringMatching(message)]);
  expect(tools.common.files).toEqual([]);
});

it("names a folder that stands in a file's place", () => {
  expect(loadSettings(folders({ "tools.json/x": "" })).problems).toEqual([expect.stringMatching(/not a regular file/)]);
});

it("shows ten faults of a file, and counts the rest", () => {
  const { problems } = loadTools(Object.fromEntries(Array.from({ length: 50 }, (_, n) => [`key${n}`, n])));
  expect(problems.slice(10)).toEqual(["FILE: and 40 more."]);
});

it.each([
  [{ Limits: { STEPS: 3, dollars: "x" } }, { limits: { steps: 3 } }, '"limits.dollars" cannot be "x"'],
  [{ limits: { stepz: 1 } }, { limits: {} }, 'key is "limits.steps"'],
  [{ "limits.steps": 1 }, {}, 'Put "steps" inside "limits"'],
  [{ masking: false }, {}, 'Put "masking" inside "context"'],
  [{ context: { readOnly: "auto" } }, { context: {} }, 'Put "readOnly" at the top level'],
  [
    { context: { truncate: { Bash: { Keep: "TAIL", char: 2000 }, read: { chars: 3000 } } } },
    { context: { truncate: { bash: { keep: "tail" }, read: { chars: 3000 } } } },
    'key is "context.truncate.bash.chars"',
  ],
])("treats the nested keys of %j as it does the top ones", (written, held, cause) => {
  expect(parseSettings(JSON.stringify(written), SUBAGENT_SCHEMA)).toMatchObject({
    faults: [{ cause: expect.stringContaining(cause) }],
  });
  expect(parseSettings(JSON.stringify(written), SUBAGENT_SCHEMA).value).toEqual(held);
});

it.each(JSON_SCHEMAS)("%s is fresh (npm run schemas), and the manual has each of its keys", (name, schema) => {
  const text = readFileSync(new URL(name, SCHEMAS_FOLDER), "utf8");
  expect(JSON.parse(text)).toEqual(JSON.parse(JSON.stringify(schema)));

  const manual = readFileSync(new URL("../../../docs/reference/settings.md", import.meta.url), "utf8");
  const keysOf = ({ properties = {}, patternProperties = {} }) => [
    ...Object.keys(properties),
    ...Object.values({ ...properties, ...patternProperties }).flatMap(keysOf),
  ];
  expect(keysOf(schema)).not.toEqual([]);
  expect(keysOf(schema).filter((key) => !manual.includes(`${key}\``))).toEqual([]);
});

it("keeps a key or reports it, whatever its value", () => {
  const keepsOrReports = fc.property(fc.json(), (json) => {
    const { value, faults } = parseSettings(`{"common": ${json}}`, TOOLS_SCHEMA);
    expect(value?.common).toEqual(faults.length ? undefined : JSON.parse(json));
  });
  fc.assert(keepsOrReports, { seed: 1 });
});
