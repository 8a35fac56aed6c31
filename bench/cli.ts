/** The items that a flag such as `--rows a,b` names. */
export function choose<T extends { name: string }>(all: T[], names: string): T[] {
  return names.split(",").map((name) => {
    const found = all.find((item) => item.name === name);
    if (!found) throw new Error(`"${name}" is not one of: ${all.map((item) => item.name).join(", ")}`);
    return found;
  });
}

/** Runs a benchmark, and ends with a failure's message in place of its stack. */
export async function runBenchmark(main: () => Promise<void>): Promise<void> {
  await main().catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
