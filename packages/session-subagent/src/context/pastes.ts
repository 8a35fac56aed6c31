// Shortens a long paste, or the long output of a `!` command, for a trunk that only delegates.
// The worker needs all of it and gets all of it from the session. The trunk would only pay for it a second time.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { SPAWN_TOOLS } from "../contract.ts";
import { PASTE } from "../cost/ours.ts";
import { loadedExtensions } from "../host/resources.ts";
import { blocksOf, endsOf, textOf } from "../text/content.ts";
import { estimateTokens, lengthFor } from "../text/tokens.ts";
import type { SaveText } from "./outputs.ts";
import { onlyDelegates, type Scope, type Stage } from "./stage.ts";

function textIn(message: AgentMessage): string {
  if (message.role === "bashExecution") return message.output;
  return message.role === "user" ? textOf(message.content) : "";
}

const isTooLong = (text: string): boolean => estimateTokens(text) > PASTE.maxTokens;

/** Keeps both ends, since what the user wants usually stands before or after what they paste. */
function shorten(text: string, save: SaveText): string {
  const [start, end] = endsOf(text, lengthFor(text, PASTE.endTokens));
  const size = `${text.split("\n").length} lines, about ${Math.round(estimateTokens(text) / 1000)},000 tokens`;
  const note = `[The middle is left out (${size} in all). A worker gets it whole unless fresh, so hand it on unread. It is in ${save(text)}]`;
  return `${start}\n${note}\n${end}`;
}

/**
 * A copy of the history, as the `context` hooks of the extensions loaded after ours would leave it. One of them may hide
 * secrets, and so must see a paste whole before it is cut or saved.
 */
async function afterLaterHooks(history: AgentMessage[], ctx: ExtensionContext): Promise<AgentMessage[]> {
  const extensions = loadedExtensions(ctx);
  const ours = extensions.findIndex(({ tools }) => tools.has(SPAWN_TOOLS.read));
  const hooks = ours < 0 ? [] : extensions.slice(ours + 1).flatMap(({ handlers }) => handlers.get("context") ?? []);
  let messages = hooks.length > 0 ? structuredClone(history) : history;
  for (const hook of hooks) messages = Object(await hook({ type: "context", messages }, ctx)).messages ?? messages;
  return messages;
}

/** Undefined if the message is to be sent whole. */
async function shortFormOf(
  message: AgentMessage,
  history: AgentMessage[],
  scope: Scope,
  ctx: ExtensionContext,
): Promise<string | undefined> {
  const isTwin = (one: AgentMessage): boolean => one.role === message.role && one.timestamp === message.timestamp;
  // A hook may add or drop messages, so this one is found again by its time.
  const edited = (await afterLaterHooks(history, ctx)).filter(isTwin)[history.filter(isTwin).indexOf(message)];
  const text = edited ? textIn(edited) : "";
  return isTooLong(text) ? shorten(text, scope.saver(ctx)) : undefined;
}

export function shortenPastes(pi: ExtensionAPI, scope: Scope): Stage {
  const shortened = new Map<string, string | undefined>();
  return {
    async history(messages, ctx) {
      if (scope.round || !onlyDelegates(scope.usable(pi.getActiveTools(), ctx))) return undefined;
      for (const message of messages) {
        const whole = textIn(message);
        // No token is shorter than a character. An invoked skill has a stage of its own.
        if (whole.length <= PASTE.maxTokens || whole.startsWith("<skill ")) continue;
        if (!shortened.has(whole)) {
          // If a hook fails, or the text cannot be saved to a file, it is sent whole.
          const form = isTooLong(whole) ? shortFormOf(message, messages, scope, ctx).catch(() => undefined) : undefined;
          shortened.set(whole, await form);
        }
        const text = shortened.get(whole);
        if (text && message.role === "bashExecution") message.output = text;
        if (text && message.role === "user")
          message.content = [
            { type: "text", text },
            ...blocksOf(message.content).filter(({ type }) => type === "image"),
          ];
      }
      return undefined;
    },
  };
}
