// What a session of plain pi would have cost with workers: each prompt is handed off, to the last worker or a new one.
// It counts no routing, masking or cutting of results.

import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { textOf } from "../text/content.ts";
import { estimateTokens, sizeOfAll } from "../text/tokens.ts";
import { chargeOf, READ_AGAIN_TOKENS } from "./ledger.ts";
import {
  CachedSession,
  type FindModel,
  hasCached,
  isBilled,
  type OnStep,
  promptOf,
  WORKER_EXTRA_TOKENS,
} from "./simulation.ts";

const HAND_OFF_TOKENS = 60;
/**
 * `resume: "auto"` starts a new worker once the last one's history is this much larger than what a new one would
 * inherit. Every step reads the whole history again, so past this size a new worker's short start repays the files
 * that it has to read anew.
 */
export const MAX_REUSED_TOKENS = 20_000;
/** Of a message over `maxTokens`, a trunk that only delegates gets `endTokens` of each end. */
export const PASTE = { maxTokens: 8000, endTokens: 300 };

export function estimateOurs(entries: SessionEntry[], findModel: FindModel, onStep: OnStep): void {
  const caches = hasCached(entries);
  const trunk = new CachedSession(caches);
  let worker = new CachedSession(caches);
  // In tokens: the system prompt with the tools, and the requests and answers so far without their tool calls.
  let [head, conversation] = [0, 0];
  /** What the trunk did not get of the latest request. A new worker gets that of the last two. */
  let pasted = 0;
  let last: AssistantMessage | undefined;
  let request: number | undefined;
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "user") request = sizeOfAll([message]);
    const model = message && isBilled(message) ? findModel(message.provider, message.model) : undefined;
    if (!message || !isBilled(message) || !model) {
      onStep(entry, entry.type === "compaction" ? 0 : (chargeOf(entry)?.cost ?? 0));
      continue;
    }
    const { timestamp, usage } = message;
    head ||= promptOf(message) + WORKER_EXTRA_TOKENS;
    worker.size += last ? Math.max(0, promptOf(message) - promptOf(last) - last.usage.output) : head;
    let dollars = 0;
    if (request !== undefined) {
      const before = pasted;
      pasted = request > PASTE.maxTokens ? request - 2 * PASTE.endTokens : 0;
      conversation += request - pasted + HAND_OFF_TOKENS;
      trunk.size = head + conversation;
      dollars += trunk.send(model, timestamp, HAND_OFF_TOKENS);
      const inherited = conversation + before + pasted;
      if (last && (!worker.isWarm(model, timestamp) || worker.size - inherited > MAX_REUSED_TOKENS)) {
        worker = Object.assign(new CachedSession(caches), { size: head + inherited });
        dollars += worker.send(model, timestamp, HAND_OFF_TOKENS);
        worker.size += READ_AGAIN_TOKENS;
      }
    }
    onStep(entry, dollars + worker.send(model, timestamp, usage.output));
    if (message.stopReason === "stop") conversation += estimateTokens(textOf(message.content));
    [last, request] = [message, undefined];
  }
}
