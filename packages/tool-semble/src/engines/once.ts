/** Makes a value on first use. Under pi's loader a repeated `import()` is slow, and two at once can get half a module. */
export function once<T>(make: () => T): () => T {
  let value: T | undefined;
  return () => {
    value ??= make();
    return value;
  };
}
