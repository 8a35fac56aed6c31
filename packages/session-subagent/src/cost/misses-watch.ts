// Stores each cache miss as it happens, at that moment's prices, and what is needed to explain the next one.
import { createHash } from "node:crypto";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { type Activity, type CacheNote, ENTRY, FORMAT_VERSION, type Head } from "../branch/format.ts";
import { foldPath } from "../branch/path.ts";
import { headOf, onFinalPayload } from "../host/payload.ts";
import { findMiss, noteEntry, nothingCached, usesCache } from "./misses.ts";

const DIGEST_LENGTH = 12;
/** A mark may move without a miss. A replacer function would make `stringify` several times slower. */
const MARK = /,"cache_control":\{[^{}]*\}/g;

interface Watched {
  start: { worker: string };
  activity: Activity;
  parent?: Watched;
}

function digest(part: unknown): string {
  const text = JSON.stringify(part ?? null).replace(MARK, "");
  return createHash("sha256").update(text).digest("base64url").slice(0, DIGEST_LENGTH);
}

export function digestHead(payload: unknown): Head {
  const { tools, system } = headOf(payload);
  return { tools: digest(tools), system: digest(system) };
}

const cachedOn = foldPath(nothingCached, noteEntry);

export function watchMisses(pi: ExtensionAPI, worker?: Watched): void {
  let head: Head | undefined;
  onFinalPayload(pi, (payload) => {
    head = digestHead(payload);
  });
  // pi stores the response after this hook, so the path still ends with the one before.
  pi.on("message_end", ({ message }, ctx) => {
    if (message.role !== "assistant") return;
    const cached = cachedOn(ctx.sessionManager);
    if (!usesCache(message, cached)) return;
    const model = ctx.model?.id === message.model ? ctx.model : ctx.modelRegistry.find(message.provider, message.model);
    const found = model && findMiss(cached, message, head, model);
    const miss = found && { ...found, session: worker?.start.worker ?? "trunk" };
    const isNewHead = head && (head.tools !== cached.head?.tools || head.system !== cached.head.system);
    if (miss || isNewHead) pi.appendEntry<CacheNote>(ENTRY.cache, { version: FORMAT_VERSION, head, miss });
    for (let holder = worker; miss && holder; holder = holder.parent) {
      holder.activity.misses = [...(holder.activity.misses ?? []), miss];
    }
  });
}
