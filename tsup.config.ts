import { readFileSync, writeFileSync } from "node:fs";
import { defineConfig } from "tsup";
import ts from "typescript";

const ENTRY = "src/index.ts";

/** A package exports one function. tsup's `dts` would check every file, for half a minute, to declare it. */
function declareEntry(): void {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(ENTRY, "utf8"), {});
  if (diagnostics[0]) throw new Error(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n"));
  // The bundle sets `module.exports` to the function itself.
  writeFileSync("dist/index.d.ts", outputText.replace(/export default (function (\w+).*)/, "declare $1\nexport = $2;"));
}

// CommonJS, because Node would resolve an ES module's imports itself, and so pass by the modules that pi supplies.
export default defineConfig({
  entry: [ENTRY],
  format: "cjs",
  target: "node20",
  tsconfig: "../../tsconfig.json",
  // This has Rollup write the imports, and `import.meta.url`. Under pi's loader, esbuild's own lose a CommonJS module's
  // default export, and tsup's `shims` misread a path with "#" or "%" in it.
  treeshake: true,
  clean: true,
  onSuccess: async () => declareEntry(),
});
