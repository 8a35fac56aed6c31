import { homedir } from "node:os";
import { expect, test } from "vitest";
import { isMeantBy, nameExtension } from "../src/workers/extensions.ts";

const agent = `${homedir()}/.pi/agent`;
const found = (path) => ({
  path: `${agent}/${path}`,
  sourceInfo: { origin: "top-level", source: "auto", baseDir: agent },
});
const packaged = (source, baseDir, file) => ({
  path: `${baseDir}/${file}`,
  sourceInfo: { origin: "package", source, baseDir },
});
const EXTENSIONS = [
  found("extensions/notify.ts"),
  found("extensions/plan-mode/src/index.ts"),
  packaged("npm:@me/kit@1.2.0", "/lib/node_modules/@me/kit", "dist/index.js"),
  packaged("git:example.invalid/me/tools@v1", `${agent}/git/example.invalid/me/tools`, "extensions/gate.ts"),
  packaged("/code/notify/deny (1).ts", "/code/notify", "deny (1).ts"),
].map(nameExtension);

test.each([
  ["NOTIFY", ["notify"]],
  [" notify.ts ", ["notify"]],
  ["~/.pi/agent/extensions/notify.ts", ["notify"]],
  ["~/.pi/agent/extensions/", ["notify", "plan-mode"]],
  ["extensions\\plan-mode\\", ["plan-mode"]],
  ["plan-*", ["plan-mode"]],
  ["@me/kit", ["kit"]],
  ["npm:@me/kit", ["kit"]],
  ["npm:@me/kit@1.2.0", ["kit"]],
  ["@me/*", ["kit"]],
  ["git:example.invalid/me/tools", ["tools/gate"]],
  ["tools", ["tools/gate"]],
  ["gate", ["tools/gate"]],
  ["./deny (1).ts", ["deny (1)"]],
  ["/code", ["deny (1)"]],
  ["git*", []],
  ["agent", []],
  ["plan", []],
  ["!notify", []],
  ["", []],
])("the entry %j means %j", (entry, names) => {
  expect(EXTENSIONS.filter((extension) => isMeantBy(entry, extension)).map(({ name }) => name)).toEqual(names);
});

test("the name that the user is shown works as an entry", () => {
  for (const extension of EXTENSIONS) expect(isMeantBy(extension.name, extension), extension.name).toBe(true);
});
