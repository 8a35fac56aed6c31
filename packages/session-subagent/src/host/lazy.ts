/**
 * pi's loader takes milliseconds for each file at every start, and for each `import()`, even a repeated one.
 * It also hands a half-loaded module to the second of two imports made at once.
 */
export function lazy<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => {
    loading ??= load();
    return loading;
  };
}
