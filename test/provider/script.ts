import type { Reply, Script } from "./types.ts";

/** A response, a function that makes one, or just its text. */
export type Step = string | Reply | Script;

export function call(name: string, args: Record<string, unknown> = {}): Reply {
  return { calls: [{ name, args }] };
}

/** Several calls in one response. */
export function together(...replies: Reply[]): Reply {
  return { calls: replies.flatMap((reply) => reply.calls ?? []) };
}

export const bash = (command: string): Reply => call("bash", { command });

/** Shell text that waits for a file. It also ends with the scratch home, since a killed pi leaves its commands running. */
export const waitFor = (path: string): string => `until [ -e ${path} ] || [ ! -e "$HOME" ]; do sleep 0.05; done`;

export function spawn(kind: "read" | "write" | "full", task: string, options: object = {}): Reply {
  return call(`spawn_${kind}_sub_agent`, { task, ...options });
}

/** The call that a model makes for a request that one worker can do. */
export function handOff(kind: "read" | "write" = "write", options: object = {}): Reply {
  return call(`spawn_${kind}_sub_agent`, { final: true, resume: "auto", ...options });
}

/**
 * Plays each session's steps in order. The keys are `trunk` and worker numbers (`w1`).
 * A session that has run out of steps says "Done."
 */
export function play(sessions: Record<string, Step[]>): Script {
  const played = new Map<string, number>();
  return (request) => {
    const session = request.worker?.id ?? "trunk";
    const index = played.get(session) ?? 0;
    played.set(session, index + 1);
    const step = sessions[session]?.[index] ?? "Done.";
    if (typeof step === "function") return step(request);
    return typeof step === "string" ? { text: step } : step;
  };
}
