import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "tsup";
import ts from "typescript";

const ENTRY = "src/index.ts";

/** A package exports one function. tsup's `dts` would check every file, for half a minute, to declare it. */
function declareEntry(outDir: string): void {
  const { outputText, diagnostics = [] } = ts.transpileDeclaration(readFileSync(ENTRY, "utf8"), {});
  if (diagnostics[0]) throw new Error(ts.flattenDiagnosticMessageText(diagnostics[0].messageText, "\n"));
  writeFileSync(join(outDir, "index.d.mts"), outputText);
}

// An ES module named .js, in a package with no "type", which pi's loader treats as it does the source. With .mjs or
// "type": "module", Node would resolve the imports itself, and pass by the modules that pi supplies. CommonJS cannot
// require pi before Node 20.19.
export default defineConfig(({ outDir = "dist" }) => ({
  entry: [ENTRY],
  format: "esm",
  outExtension: () => ({ js: ".js" }),
  splitting: false,
  target: "node20",
  tsconfig: "../../tsconfig.json",
  clean: true,
  onSuccess: async () => declareEntry(outDir),
}));
