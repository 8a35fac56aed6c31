// The pi that is running, and what the user is told if it lacks something.

import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import * as running from "@mariozechner/pi-coding-agent";
import type { Host, OutputMode } from "./host.ts";
import { newHost } from "./new.ts";
import { oldHost } from "./old.ts";

export const host: Host = "createMcpExtension" in running ? newHost : oldHost;

/** Tells the user. Headless, pi drops notices, so they go to stderr. */
export function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else process.stderr.write(`${message}\n`);
}

/** Says, in one notice, which of pi's private members are missing and what is lost with each. */
export function probeHost(ctx: ExtensionContext): void {
  const missing = host.privateMembers.filter(({ isPresent }) => !isPresent(ctx));
  if (missing.length === 0) return;
  const lines = missing.map(({ name, loss }) => `- Without ${name}, ${loss}.`);
  notify(
    ctx,
    [`pi ${running.VERSION} lacks something that the sub-agent extension uses. Look for an update.`, ...lines].join(
      "\n",
    ),
    "warning",
  );
}

/** Headless, pi shadows stdout's `write` to send extensions' output to stderr, and has no other way to add a line. */
function printToStdout(text: string): Promise<void> {
  const { write } = Object.getPrototypeOf(process.stdout) as NodeJS.WriteStream;
  return new Promise((resolve) => write.call(process.stdout, `${text}\n`, "utf8", () => resolve()));
}

/** Shows what a command has to say. Only in print mode is stdout free for it. */
export async function answer(ctx: ExtensionContext, text: string): Promise<void> {
  if (host.outputMode(ctx) === "print") await printToStdout(text);
  else notify(ctx, text);
}

/** Does nothing outside JSON and RPC mode. */
export function emitEvent<T extends { type: string }>(mode: OutputMode | undefined, event: T): void {
  if (mode === "stream") void printToStdout(JSON.stringify(event));
}
