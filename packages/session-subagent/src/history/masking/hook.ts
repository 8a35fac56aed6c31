// Masks old history in what is sent, never in what is stored.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { ENTRY, type MaskBatch } from "../../branch/format.ts";
import { foldPath } from "../../branch/path.ts";
import { MASK_TEXT } from "../../config/wording.ts";
import { cacheLifetimeMs, isWarming } from "../../host/cache.ts";
import { lazy } from "../../host/lazy.ts";
import type { Scope } from "../scope.ts";
import { refusesSignature } from "../thinking.ts";
import { applyMasks, masksOn } from "./apply.ts";

const planner = lazy(() => import("./plan.ts"));

const cacheEvents = foldPath(
  () => ({ compactedAt: 0, warmedAt: 0 }),
  (times, entry) => {
    if (entry.type === "compaction") times.compactedAt = Date.parse(entry.timestamp);
    if (isWarming(entry)) times.warmedAt = Date.parse(entry.timestamp);
  },
);

async function findBatch(
  stored: AgentMessage[],
  sent: AgentMessage[],
  ctx: ExtensionContext,
  scope: Scope,
): Promise<MaskBatch | undefined> {
  const { model, sessionManager } = ctx;
  if (!model || !sent.some(({ role }) => role === "assistant") || scope.isAnswered(stored)) return undefined;
  const { planBatch } = await planner();
  const isCold = (last: AssistantMessage): boolean => {
    const { compactedAt, warmedAt } = cacheEvents(sessionManager);
    if (last.provider !== model.provider || last.model !== model.id || compactedAt > last.timestamp) return true;
    return Date.now() - Math.max(last.timestamp, warmedAt) > cacheLifetimeMs(model);
  };
  const masks = masksOn(sessionManager);
  try {
    const settings = { ...scope.settings(ctx), ...(scope.isPlain(ctx) && { masking: false }) };
    return planBatch({
      stored,
      sent,
      masks,
      model,
      isCold,
      settings,
      isWorker: scope.isWorker,
      save: scope.saver(ctx),
    });
  } catch {
    // What cannot be saved to a file is not masked. Earlier batches must still apply.
    return undefined;
  }
}

export function maskHistory(pi: ExtensionAPI, scope: Scope): void {
  pi.on("context", async ({ messages: stored }, ctx) => {
    // Even plain pi must get past a refused signature.
    if (scope.isPlain(ctx) && !stored.some(refusesSignature)) return undefined;
    const masks = masksOn(ctx.sessionManager);
    const sent = masks.latest ? applyMasks(stored, masks) : stored;
    const batch = await findBatch(stored, sent, ctx, scope);
    if (!batch) return masks.latest && { messages: sent };
    pi.appendEntry(ENTRY.mask, batch);
    return { messages: applyMasks(stored, masksOn(ctx.sessionManager)) };
  });
  // A model can take its own masked calls for the way to write one.
  pi.on("tool_call", ({ input }, ctx) =>
    !scope.isPlain(ctx) && MASK_TEXT.isArgument.test(JSON.stringify(input))
      ? { block: true, reason: MASK_TEXT.copied }
      : undefined,
  );
}
