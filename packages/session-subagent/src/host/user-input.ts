// Two things that pi does not tell a command: the images that came with it, and that a prompt is about to start a run.

import type { ImageContent } from "@mariozechner/pi-ai";
import type { AgentSession, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { sessionOf } from "./reach.ts";

interface Watch {
  images?: ImageContent[];
  /** The prompts that pi has been given, and for which no run has begun. */
  starting: Set<unknown>;
}

const watches = new WeakMap<object, Watch>();

function isCommand(session: AgentSession, ...[text, options]: Parameters<AgentSession["prompt"]>): boolean {
  const name = options?.expandPromptTemplates === false ? undefined : /^\/([^ ]+)/.exec(text)?.[1];
  return name !== undefined && session.extensionRunner.getCommand(name) !== undefined;
}

export function watchPrompts(pi: ExtensionAPI): void {
  let restore: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    const session = sessionOf(ctx);
    if (!session || restore) return;
    const watch: Watch = { starting: new Set() };
    watches.set(ctx.sessionManager, watch);
    const { prompt } = session;
    session.prompt = (text, options) => {
      const ticket = {};
      if (isCommand(session, text, options)) watch.images = options?.images;
      else watch.starting.add(ticket);
      return prompt.call(session, text, options).finally(() => watch.starting.delete(ticket));
    };
    const unsubscribe = session.agent.subscribe(({ type }) => void (type === "agent_start" && watch.starting.clear()));
    restore = () => {
      unsubscribe();
      session.prompt = prompt;
    };
  });
  pi.on("session_shutdown", () => {
    restore?.();
    restore = undefined;
  });
}

/** The images that an RPC client attached to the command. Call it as the command's handler starts. */
export const imagesOfCommand = (ctx: ExtensionContext): ImageContent[] | undefined =>
  watches.get(ctx.sessionManager)?.images;

/** pi counts as idle while a prompt passes the `input` hooks, though that prompt is about to start a run. */
export const isPromptStarting = (ctx: ExtensionContext): boolean =>
  Boolean(watches.get(ctx.sessionManager)?.starting.size);
