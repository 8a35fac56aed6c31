// What we print in each of pi's modes. The old host does not name its mode, and neither lets an extension add an event.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { notify } from "./pi.ts";

const isStream = process.argv.some((arg, index, argv) => argv[index - 1] === "--mode" && /^(json|rpc)$/.test(arg));

export function outputMode(ctx: ExtensionContext): "terminal" | "stream" | "print" {
  if (isStream) return "stream";
  return ctx.hasUI ? "terminal" : "print";
}

/** Headless, pi sends what extensions write to stdout on to stderr, by shadowing the stream's own method. */
function printToStdout(text: string): Promise<void> {
  const { write } = Object.getPrototypeOf(process.stdout) as NodeJS.WriteStream;
  return new Promise((resolve) => write.call(process.stdout, `${text}\n`, "utf8", () => resolve()));
}

/** Shows what a command has to say. Only in print mode is stdout free for it. */
export async function answer(ctx: ExtensionContext, text: string): Promise<void> {
  if (outputMode(ctx) === "print") await printToStdout(text);
  else notify(ctx, text);
}

/** Does nothing outside JSON and RPC mode. */
export function emitEvent<T extends { type: string }>(event: T): void {
  if (isStream) void printToStdout(JSON.stringify(event));
}
