// Reaches the session behind an extension's context, and the members that both hosts hide in the same way.
import { AgentSession, type ExtensionAPI, type ExtensionContext } from "@mariozechner/pi-coding-agent";

/** A member of pi that it does not promise to keep. Whatever uses one does without if it is missing. */
export interface PrivateMember {
  name: string;
  isPresent(ctx: ExtensionContext): boolean;
  /** What the user loses without it. */
  loss: string;
}

const sessions = new WeakMap<object, AgentSession | undefined>();

/** pi gives extensions no way to their session. But `ctx.getContextUsage` calls the session's own method of that name, so we replace that method for one call, and note its `this`. */
function findSession(ctx: ExtensionContext): AgentSession | undefined {
  const { prototype } = AgentSession;
  const original = prototype.getContextUsage;
  if (typeof original !== "function") return undefined;
  let session: AgentSession | undefined;
  prototype.getContextUsage = function (this: AgentSession) {
    session = this;
    return undefined;
  };
  try {
    ctx.getContextUsage();
  } finally {
    prototype.getContextUsage = original;
  }
  return session;
}

/** Undefined only in a later pi that has closed this way, which `probeHost` has then told the user. */
export function sessionOf(ctx: ExtensionContext): AgentSession | undefined {
  if (!sessions.has(ctx.sessionManager)) sessions.set(ctx.sessionManager, findSession(ctx));
  return sessions.get(ctx.sessionManager);
}

export const hasMethod = (holder: object | undefined, name: string): boolean =>
  typeof Object(holder)[name] === "function";

export const SESSION_MEMBER: PrivateMember = {
  name: "a way to its session (AgentSession.getContextUsage)",
  isPresent: (ctx) => sessionOf(ctx) !== undefined,
  loss: "no worker can run, since it would lack your extensions and their gates",
};

export const PERSIST_MEMBER: PrivateMember = {
  name: "SessionManager._persist",
  isPresent: (ctx) => hasMethod(ctx.sessionManager, "_persist"),
  loss: "a session whose pi is killed while a worker runs may open on that worker's branch",
};

/** Calls `handle` once on a signal, while a session for which `applies` holds is open. */
export function onSignal(
  pi: ExtensionAPI,
  signal: NodeJS.Signals,
  applies: (ctx: ExtensionContext) => boolean,
  handle: (ctx: ExtensionContext) => Promise<void>,
): void {
  let listener = (): void => {};
  pi.on("session_start", (_event, ctx) => {
    process.off(signal, listener);
    listener = () => void handle(ctx);
    if (applies(ctx)) process.once(signal, listener);
  });
  pi.on("session_shutdown", () => void process.off(signal, listener));
}

/** Calls `listener` when the session is told to abort. Outside a run, no event or signal says so. Returns a function that undoes this. */
export function onAbort(ctx: ExtensionContext, listener: () => void): () => void {
  const session = sessionOf(ctx);
  if (!session) return () => {};
  const { abort } = session;
  session.abort = (...args) => {
    listener();
    return abort.apply(session, args);
  };
  return () => {
    session.abort = abort;
  };
}
