import type { Static, TObject } from "@sinclair/typebox";

/**
 * A tool's `prepareArguments`. Some models fill each optional argument with null or "". pi would refuse the call or,
 * on the old host, read null as the word "null".
 */
export function dropBlanks<P extends TObject>({ required }: P): (args: unknown) => Static<P> {
  const isGiven = ([key, value]: [string, unknown]): boolean =>
    value !== null && (value !== "" || required?.includes(key) === true);
  // pi checks the result against the schema.
  return (args) => Object.fromEntries(Object.entries(Object(args)).filter(isGiven)) as Static<P>;
}
