// Sees a steering message as soon as pi queues it. pi itself holds it back until the running tool calls have ended.

import type { UserMessage } from "@mariozechner/pi-ai";
import type { AgentSession, ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { hasMethod, sessionOf } from "./reach.ts";

interface SteeringListener {
  /** The message has passed the `input` hooks, and its template or skill is expanded. */
  queued(message: UserMessage): void;
  /** pi has given the message to the session's own model. */
  delivered(message: UserMessage): void;
  /** The user took the message back, with Alt+Up or Esc. */
  withdrawn(message: UserMessage): void;
}

/** The agent's private queue of steering messages, which is the same on both hosts. */
interface Queue {
  messages: unknown[];
  drain(): unknown[];
}

interface Watch {
  /**
   * Takes a message out of pi's queue, so that it no longer shows as waiting and cannot be taken back. The session
   * still gets it when its tool calls have ended, together with all others that were taken.
   */
  take(message: UserMessage): void;
  stop(): void;
}

/** Undefined in a later pi that keeps its queue in another way. A message then stays queued until it is delivered. */
function queueOf(session: AgentSession): Queue | undefined {
  const queue: Queue | undefined = Reflect.get(session.agent, "steeringQueue");
  const isKnown = Array.isArray(queue?.messages) && hasMethod(queue, "drain") && hasMethod(session, "_emitQueueUpdate");
  return isKnown ? queue : undefined;
}

/** The session lists the queue's texts apart, for the screen. */
function unlist(session: AgentSession, { content }: UserMessage): void {
  const text = typeof content === "string" ? content : content.find((block) => block.type === "text")?.text;
  const texts: string[] = Reflect.get(session, "_steeringMessages") ?? [];
  const at = texts.indexOf(text ?? "");
  if (at >= 0) texts.splice(at, 1);
  Reflect.get(session, "_emitQueueUpdate").call(session);
}

/** Both hosts end in `agent.steer`. Their `input` event comes too early, and their `queue_update` has no images. */
function watch(session: AgentSession, listener: SteeringListener): Watch {
  const { agent } = session;
  const { steer } = agent;
  const waiting = new Set<UserMessage>();
  const taken: UserMessage[] = [];
  agent.steer = (message) => {
    steer.call(agent, message);
    if (message.role !== "user") return;
    waiting.add(message);
    listener.queued(message);
  };
  const queue = queueOf(session);
  const drain = queue?.drain;
  if (queue && drain) {
    queue.drain = () => {
      const drained = drain.call(queue);
      // The new host reports an empty queue before it delivers these, which must not pass for the user taking them back.
      for (const message of waiting) if (drained.includes(message)) waiting.delete(message);
      return [...taken.splice(0), ...drained];
    };
  }
  const subscriptions = [
    agent.subscribe((event) => {
      if (event.type !== "message_start" || event.message.role !== "user") return;
      waiting.delete(event.message);
      listener.delivered(event.message);
    }),
    session.subscribe((event) => {
      if (event.type !== "queue_update" || event.steering.length > 0) return;
      for (const message of waiting) listener.withdrawn(message);
      waiting.clear();
    }),
  ];
  return {
    take(message) {
      if (!queue?.messages.includes(message)) return;
      queue.messages = queue.messages.filter((one) => one !== message);
      waiting.delete(message);
      taken.push(message);
      unlist(session, message);
    },
    stop() {
      agent.steer = steer;
      if (queue && drain) queue.drain = drain;
      for (const unsubscribe of subscriptions) unsubscribe();
    },
  };
}

export function watchSteering(pi: ExtensionAPI, listener: SteeringListener): Watch["take"] {
  let current: Watch | undefined;
  pi.on("session_start", (_event, ctx) => {
    const session = sessionOf(ctx);
    current ??= session && watch(session, listener);
  });
  pi.on("session_shutdown", () => {
    current?.stop();
    current = undefined;
  });
  return (message) => current?.take(message);
}

/** The new host converts and shrinks a queued message's images, in place, as it delivers it. The old one sends them as they are. */
export async function prepareImages(ctx: ExtensionContext, message: UserMessage): Promise<void> {
  const session = sessionOf(ctx);
  const prepare: unknown = session && Reflect.get(session, "_normalizeQueuedMessageImages");
  if (typeof prepare === "function") await prepare.call(session, message);
}
