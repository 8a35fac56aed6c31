/** Makes a value on first use. pi's loader takes milliseconds for each `import()`, even a repeated one. */
export function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}
