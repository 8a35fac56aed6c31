// Lets workers that start together share one write to the cache.
// Anthropic can read a prefix only once the response to the request that wrote it has begun. Requests that are sent
// at the same moment would each pay to write the same tools, system prompt and conversation.

import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { modelOfRequest } from "../../host/models.ts";
import { asAnthropicPayload } from "../../host/payload.ts";

/** A slow or stuck request holds up the others for no longer than this. */
const LONGEST_WAIT_MS = 3000;

/** The first requests whose responses have not begun, by their model, tools and system prompt. */
export type FirstWrites = Map<string, Promise<void>>;

/** For a new worker's session. Register it after every hook that changes the request. */
export function shareFirstWrite(pi: ExtensionAPI, underWay: FirstWrites): void {
  let isFirst = true;
  let release: (() => void) | undefined;
  pi.on("before_provider_request", async ({ payload }, ctx) => {
    if (!isFirst) return;
    isFirst = false;
    const model = modelOfRequest(ctx, payload);
    const { tools, system } = asAnthropicPayload(payload, model) ?? {};
    if (!Array.isArray(system) || !system.some((block) => block.cache_control)) return;

    const head = JSON.stringify([model?.provider, model?.id, tools, system]);
    const earlier = underWay.get(head);
    if (earlier) return await earlier;
    const begun = new Promise<void>((resolve) => {
      release = resolve;
    });
    const written = Promise.race([begun, sleep(LONGEST_WAIT_MS, undefined, { ref: false })]);
    underWay.set(
      head,
      written.then(() => void underWay.delete(head)),
    );
  });
  pi.on("message_start", ({ message }) => {
    if (message.role === "assistant") release?.();
  });
}
