import { defineConfig } from "tsup";

// CommonJS, because Node would resolve an ES module's imports itself, and so pass by the modules that pi supplies.
export default defineConfig({
  entry: ["src/index.ts"],
  format: "cjs",
  target: "node20",
  tsconfig: "../../tsconfig.base.json",
  shims: true,
  dts: true,
  clean: true,
});
