/** pi's loader takes milliseconds for each file at every start, and for each `import()`, even a repeated one. */
export function lazy<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loading: Promise<Module> | undefined;
  return () => {
    loading ??= load();
    return loading;
  };
}
