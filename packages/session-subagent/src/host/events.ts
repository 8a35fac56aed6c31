// pi gives an extension no way to add an event to its JSON or RPC stream, and the old host does not name its mode.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { printToStdout } from "./billing.ts";

const isStream = process.argv.some((arg, index, argv) => argv[index - 1] === "--mode" && /^(json|rpc)$/.test(arg));

export function outputMode(ctx: ExtensionContext): "terminal" | "stream" | "print" {
  if (isStream) return "stream";
  return ctx.hasUI ? "terminal" : "print";
}

/** Does nothing outside JSON and RPC mode. */
export function emitEvent<T extends { type: string }>(event: T): void {
  if (isStream) void printToStdout(JSON.stringify(event));
}
