import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { saveTools } from "../src/config/save-tools.ts";

function save(text, entry, { holder = "write" } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "save-tools-"));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  writeFiles(cwd, text === undefined ? {} : { "tools.json": text });
  const grant = { holder, name: entry.slice(1), isGiven: entry[0] === "+" };
  const { file } = saveTools([grant], "user", { agentDir: cwd, cwd, isTrusted: () => true }, ["db", "edit"]);
  return readFileSync(file, "utf8");
}

test.each([
  [undefined, "+db", '{\n  "writeExtra": [\n    "+db"\n  ]\n}\n'],
  ["// Mine", "+db", '// Mine\n{\n  "writeExtra": [\n    "+db"\n  ]\n}\n'],
  ["{\n  // None yet\n}", "+db", '{\n  "writeExtra": [\n    "+db"\n  ]\n  // None yet\n}'],
  [
    '\uFEFF{\r\n\t"common": ["+a"] // Why\r\n}',
    "+db",
    '\uFEFF{\r\n\t"common": ["+a"], // Why\r\n\t"writeExtra": ["+db"]\r\n}',
  ],
  ['{"WriteExtra": [\n "+a", // Why\n]}', "+db", '{"WriteExtra": [\n "+a", // Why\n "+db",\n]}'],
  ['{"writeExtra": ["+DB" /* Why */, "+a"]}', "-db", '{"writeExtra": ["-db" /* Why */, "+a"]}'],
  ['{"writeExtra": ["+db", "+d*"]}', "-db", '{"writeExtra": ["+db", "+d*", "-db"]}'],
  ['{"writeExtra": []}', "+db", '{\n  "writeExtra": [\n    "db"\n  ]\n}'],
  ['{"writeExtra": []}', "-db", '{\n  "writeExtra": [\n    "db",\n    "-db"\n  ]\n}'],
])("%j with %s", (text, entry, saved) => expect(save(text, entry)).toBe(saved));

test.each([
  ['{"writeExtra": [', "+db", {}, "tools.json:1: not valid JSON"],
  ['{"writeExtra": "db"}', "+db", {}, "Mend this first"],
  [Buffer.from("\uFEFF{}", "utf16le"), "+db", {}, "tools.json: it is not UTF-8"],
  ["{}", "+bd", {}, "matches no tool"],
  ["{}", "+edit", { holder: "read" }, "never gets edit"],
])("refuses %j with %s", (text, entry, options, cause) => expect(() => save(text, entry, options)).toThrow(cause));
