// Gives the user's extensions the same say in our compactions that they have in pi's own.
import type { CompactionResult, ExtensionContext, SessionBeforeCompactEvent } from "@mariozechner/pi-coding-agent";
import { sessionOf } from "./reach.ts";

/** The new host's events say this of a compaction that was neither asked for nor forced by an overflow. */
const AT_THRESHOLD = { reason: "threshold", willRetry: false };

/** An extension may cancel the compaction, or supply it. Throws if they cannot be asked. */
export function askExtensions(
  ctx: ExtensionContext,
  preparation: SessionBeforeCompactEvent["preparation"],
  signal: AbortSignal,
): Promise<{ cancel?: boolean; compaction?: CompactionResult } | undefined> {
  const runner = sessionOf(ctx)?.extensionRunner;
  if (!runner) throw new Error("your extensions cannot be asked");
  const branchEntries = ctx.sessionManager.getBranch();
  return runner.emit({ type: "session_before_compact", preparation, branchEntries, signal, ...AT_THRESHOLD });
}

/** Tells them of the compaction that was stored as `id`. */
export async function announceCompaction(ctx: ExtensionContext, id: string): Promise<void> {
  const compactionEntry = ctx.sessionManager.getEntry(id);
  if (compactionEntry?.type !== "compaction") return;
  const event = { compactionEntry, fromExtension: true, ...AT_THRESHOLD };
  await sessionOf(ctx)?.extensionRunner.emit({ type: "session_compact", ...event });
}
