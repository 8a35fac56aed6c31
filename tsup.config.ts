import { defineConfig } from "tsup";

// CommonJS, because Node would resolve an ES module's imports itself, and so pass by the modules that pi supplies.
export default defineConfig({
  entry: ["src/index.ts"],
  format: "cjs",
  target: "node20",
  tsconfig: "../../tsconfig.json",
  shims: true,
  // This has Rollup write the imports. Under pi's loader, esbuild's own lose a CommonJS module's default export.
  treeshake: true,
  // pi-ai's types come from its own copy of typebox, which a declaration file has no way to name. Use ours for both.
  dts: { compilerOptions: { paths: { typebox: ["../../node_modules/@sinclair/typebox/build/index.d.mts"] } } },
  clean: true,
});
