// Shortens a long paste, or the long output of a `!` command, for a trunk that only delegates.
// The worker needs all of it and gets all of it from the session. The trunk would only pay for it a second time.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { PASTE } from "../cost/ours.ts";
import { blocksOf, sliceText, textOf } from "../text/content.ts";
import { estimateTokens, lengthFor } from "../text/tokens.ts";
import type { SaveText } from "./outputs.ts";
import { onlyDelegates, type Scope, type Stage } from "./stage.ts";

/** Keeps both ends, since what the user wants usually stands before or after what they paste. */
function shorten(text: string, save: SaveText): string | undefined {
  const tokens = estimateTokens(text);
  if (tokens <= PASTE.maxTokens) return undefined;
  const length = lengthFor(text, PASTE.endTokens);
  const size = `${text.split("\n").length} lines, about ${Math.round(tokens / 1000)},000 tokens`;
  const note = `[The middle is left out (${size} in all). A worker gets it whole, so hand it on unread. It is in ${save(text)}]`;
  return `${sliceText(text, 0, length)}\n${note}\n${sliceText(text, text.length - length, text.length)}`;
}

export function shortenPastes(pi: ExtensionAPI, scope: Scope): Stage {
  /** Every request has its own copy of the history, so a message is known by its time and length. */
  const shortened = new Map<string, string | undefined>();
  return {
    history(messages, ctx) {
      if (scope.round || !onlyDelegates(scope.usable(pi.getActiveTools(), ctx))) return undefined;
      function shortFormOf(text: string, timestamp: number): string | undefined {
        // No token is shorter than a character. An invoked skill has a stage of its own.
        if (text.length <= PASTE.maxTokens || text.startsWith("<skill ")) return undefined;
        const key = `${timestamp} ${text.length}`;
        try {
          if (!shortened.has(key)) shortened.set(key, shorten(text, scope.saver(ctx)));
        } catch {
          // What cannot be saved to a file is sent whole.
          shortened.set(key, undefined);
        }
        return shortened.get(key);
      }
      for (const message of messages) {
        if (message.role === "bashExecution")
          message.output = shortFormOf(message.output, message.timestamp) ?? message.output;
        const text = message.role === "user" && shortFormOf(textOf(message.content), message.timestamp);
        if (!text) continue;
        const images = blocksOf(message.content).filter((block) => block.type === "image");
        message.content = [{ type: "text", text }, ...images];
      }
      return undefined;
    },
  };
}
