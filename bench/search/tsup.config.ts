// The packages are not marked as ES modules, so tsx would `require` pi, which only allows `import`.
export default {
  entry: ["bench/search/run.ts", "bench/search/scale-process.ts"],
  // As deep as test/support, whose code finds the project's root from its own place.
  outDir: ".cache/search-bench",
  format: "esm",
  external: [/^@mariozechner\//, /^gpt-tokenizer/],
  clean: true,
  silent: true,
};
