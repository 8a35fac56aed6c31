// What a session of plain pi would have cost with workers: each prompt is handed off, to the last worker or a new one.
// It counts no routing, masking or cutting.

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
/** A warm worker gives way once it is this many times the size of a new one. */
const WORTH_A_NEW_WORKER = 4;

export function estimateOurs(entries: SessionEntry[], findModel: FindModel, onStep: OnStep): void {
  const caches = hasCached(entries);
  const trunk = new CachedSession(caches);
  let worker = new CachedSession(caches);
  let [head, talk] = [0, 0];
  let last: AssistantMessage | undefined;
  let request: number | undefined;
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "user") request = sizeOfAll([message]);
    const at = Date.parse(entry.timestamp);
    const model = message && isBilled(message) ? findModel(message.provider, message.model) : undefined;
    if (!message || !isBilled(message) || !model) {
      onStep(at, entry.type === "compaction" ? 0 : (chargeOf(entry)?.cost ?? 0));
      continue;
    }
    const { timestamp, usage } = message;
    head ||= promptOf(message) + WORKER_EXTRA_TOKENS;
    worker.size += last ? Math.max(0, promptOf(message) - promptOf(last) - last.usage.output) : head;
    let dollars = 0;
    if (request !== undefined) {
      talk += request + HAND_OFF_TOKENS;
      trunk.size = head + talk;
      dollars += trunk.send(model, timestamp, HAND_OFF_TOKENS);
      const anew = head + talk + READ_AGAIN_TOKENS;
      if (last && worker.size > (worker.isWarm(model, timestamp) ? WORTH_A_NEW_WORKER : 1) * anew) {
        worker = Object.assign(new CachedSession(caches), { size: head + talk });
        dollars += worker.send(model, timestamp, HAND_OFF_TOKENS);
        worker.size += READ_AGAIN_TOKENS;
      }
    }
    onStep(at, dollars + worker.send(model, timestamp, usage.output));
    if (message.stopReason === "stop") talk += estimateTokens(textOf(message.content));
    [last, request] = [message, undefined];
  }
}
