// The old host's plan-mode example stores nothing when `/plan` switches it, so a worker's copy could not know of it,
// and would edit files. The trunk's copy gives itself away: it drops its own reminder from a context while it is off.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { capturedSession } from "./capture.ts";

const REMINDER = { role: "custom", customType: "plan-mode-context", content: "", display: false, timestamp: 0 };

/** The entry from which that example restores itself. Empty without it, and on the new host, whose version stores one. */
export async function unstoredPlanMode(trunk: ExtensionContext): Promise<{ customType: string; data: unknown }[]> {
  const extensions = capturedSession(trunk)?.resourceLoader.getExtensions().extensions;
  const example = extensions?.find(({ flags, commands }) => flags.has("plan") && commands.has("todos"));
  const [filter] = example?.handlers.get("context") ?? [];
  if (!filter) return [];
  // Handlers are stored untyped.
  const kept = (await filter({ type: "context", messages: [REMINDER] }, trunk)) as { messages?: unknown[] } | undefined;
  return [{ customType: "plan-mode", data: { enabled: kept?.messages?.length !== 0 } }];
}
