// pi gives an extension no way to its own session, so two public methods are wrapped to learn of it.
import { AgentSession, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";

const SESSIONS = Symbol.for("pi-subagent.sessions");

/** The map hangs on the prototype, since `/reload` evaluates this module again but does not bind again. */
const prototype = AgentSession.prototype as AgentSession & { [SESSIONS]?: WeakMap<object, AgentSession> };

export function captureSessions(): void {
  if (prototype[SESSIONS]) return;
  const sessions = new WeakMap<object, AgentSession>();
  prototype[SESSIONS] = sessions;
  // Loaded by `/reload`, we have missed `bindExtensions`, but a prompt comes before any spawn.
  for (const name of ["bindExtensions", "prompt"] as const) {
    const original = prototype[name] as (...args: unknown[]) => Promise<void>;
    prototype[name] = function (this: AgentSession, ...args: unknown[]) {
      sessions.set(this.sessionManager, this);
      return original.apply(this, args);
    };
  }
}

export const sessionOf = (ctx: ExtensionContext): AgentSession | undefined =>
  prototype[SESSIONS]?.get(ctx.sessionManager);

/** Undefined on the new host. */
export const capturedSession = (ctx: ExtensionContext): AgentSession | undefined =>
  newHost ? undefined : sessionOf(ctx);

/** The old host stores messages from a private queue, which can be a step behind the run. */
export async function untilStored(ctx: ExtensionContext): Promise<void> {
  await (capturedSession(ctx) as unknown as { _agentEventQueue?: Promise<void> } | undefined)?._agentEventQueue;
}
