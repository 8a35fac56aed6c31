// Sees a steering message as soon as pi queues it. pi itself holds it back until the running tool calls have ended.

import type { UserMessage } from "@mariozechner/pi-ai";
import type { AgentSession, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { sessionOf } from "./reach.ts";

interface SteeringListener {
  /** The message has passed the `input` hooks, and its template or skill is expanded. */
  queued(message: UserMessage): void;
  /** pi has given the message to the session's own model. */
  delivered(message: UserMessage): void;
  /** The queue is empty: all of it was delivered, or the user took it back with Alt+Up or Esc. */
  emptied(): void;
}

/** Both hosts end in `agent.steer`. Their `input` event comes too early, and their `queue_update` has no images. */
function watch(session: AgentSession, listener: SteeringListener): () => void {
  const { agent } = session;
  const { steer } = agent;
  agent.steer = (message) => {
    steer.call(agent, message);
    if (message.role === "user") listener.queued(message);
  };
  const subscriptions = [
    agent.subscribe((event) => {
      if (event.type === "message_start" && event.message.role === "user") listener.delivered(event.message);
    }),
    session.subscribe((event) => {
      if (event.type === "queue_update" && event.steering.length === 0) listener.emptied();
    }),
  ];
  return () => {
    agent.steer = steer;
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}

export function watchSteering(pi: ExtensionAPI, listener: SteeringListener): void {
  let stop: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    const session = sessionOf(ctx);
    stop ??= session && watch(session, listener);
  });
  pi.on("session_shutdown", () => {
    stop?.();
    stop = undefined;
  });
}

/** The new host converts and shrinks a queued message's images, in place, as it delivers it. The old one sends them as they are. */
export async function prepareImages(ctx: ExtensionContext, message: UserMessage): Promise<void> {
  const session = sessionOf(ctx);
  const prepare: unknown = session && Reflect.get(session, "_normalizeQueuedMessageImages");
  if (typeof prepare === "function") await prepare.call(session, message);
}
