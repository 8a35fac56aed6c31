import { readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import ts from "typescript";
import { expect, test } from "vitest";
import { ROOT } from "./support/hosts.ts";

/** Each package's files and folders, from the top down. An import may stay in its layer or go down. */
const LAYERS = {
  "tool-semble": "index tools search render hooks format lookup paths engines definitions settings",
  "session-subagent": "index ui workers files readonly tools context cost store config text host contract",
  "session-orchestrator":
    "index command hand-out picker switch status restrict prompt workspace routing detect tier session state host",
};
const CONTRACT = "session-subagent/src/contract.ts";

/** Where a path under packages/ stands. The depth is -1 outside every layer. */
function locate(path) {
  const [name, folder, top = ""] = path.split("/");
  const layers = folder === "src" ? (LAYERS[name]?.split(" ") ?? []) : [];
  return { name, depth: layers.indexOf(top.replace(/\.ts$/, "")) };
}

function mayImport(file, specifier) {
  if (!specifier.startsWith(".")) return !specifier.startsWith("pi-extension-");
  const target = posix.join(posix.dirname(file), specifier);
  const [from, to] = [locate(file), locate(target)];
  return from.name === to.name ? to.depth >= from.depth : from.name === "session-orchestrator" && target === CONTRACT;
}

test.each(Object.keys(LAYERS))("imports in %s run down its layers", (name) => {
  const files = readdirSync(join(ROOT, "packages", name, "src"), { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts"))
    .map((file) => `${name}/src/${file.replaceAll("\\", "/")}`);
  const forbidden = files.flatMap((file) =>
    ts
      .preProcessFile(readFileSync(join(ROOT, "packages", file), "utf8"))
      .importedFiles.filter(({ fileName }) => !mayImport(file, fileName))
      .map(({ fileName }) => `${file} imports ${fileName}`),
  );
  const unlisted = files.filter((file) => locate(file).depth < 0);
  expect(files).toContain(`${name}/src/index.ts`);
  expect(unlisted, "files that LAYERS does not list").toEqual([]);
  expect(forbidden).toEqual([]);
});

test.each([
  ["session-subagent/src/spawn/a.ts", "../host/b.ts", true],
  ["session-subagent/src/host/b.ts", "../spawn/a.ts", false],
  ["session-subagent/src/index.ts", "../test/helper.ts", false],
  ["session-orchestrator/src/index.ts", `../../${CONTRACT}`, true],
  ["session-orchestrator/src/index.ts", "../../session-subagent/src/host/b.ts", false],
  ["session-orchestrator/src/index.ts", "pi-extension-session-subagent", false],
  ["tool-semble/src/index.ts", `../../${CONTRACT}`, false],
])("%s may import %s: %s", (file, specifier, verdict) => {
  expect(mayImport(file, specifier)).toBe(verdict);
});
