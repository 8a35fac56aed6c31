// A worker that goes on keeps its signed thinking, and so its cache, only if all before that thinking is as it was.
import { createHash } from "node:crypto";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { convertToLlm, type ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { type Activity, ENTRY, type Sent } from "../branch/format.ts";
import { fixedText } from "./compaction.ts";
import { blocksOf } from "./content.ts";
import { hasThinking, unsignAll } from "./masking/select.ts";

const DIGEST_LENGTH = 16;

/** `heads` are the prompt and the tools of a round's first request and of its last. */
function describe(heads: string[], messages: AgentMessage[]): Sent {
  const hash = createHash("sha256").update(JSON.stringify(heads));
  for (const { role, content } of convertToLlm(messages)) {
    hash.update(JSON.stringify([role, typeof content === "string" ? blocksOf(content) : content]));
  }
  return { messages: messages.length, digest: hash.digest("base64url").slice(0, DIGEST_LENGTH) };
}

/** Compares this round's first request with `earlier`, and notes its last in `activity`. Register it just before masking. */
export function checkContinuity(pi: ExtensionAPI, earlier: Sent | undefined, activity: Activity): void {
  let firstHead: string | undefined;
  let last: Parameters<typeof describe> | undefined;
  pi.on("context", ({ messages }, ctx) => {
    const head = fixedText(pi, ctx);
    if (firstHead === undefined && messages.some(hasThinking)) {
      const { digest } = describe([head, head], messages.slice(0, earlier?.messages));
      if (digest !== earlier?.digest) pi.appendEntry(ENTRY.mask, unsignAll(messages));
    }
    firstHead ??= head;
    last = [[firstHead, head], messages];
  });
  pi.on("agent_end", () => {
    activity.sent = last && describe(...last);
  });
}
