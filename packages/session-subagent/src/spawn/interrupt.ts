// The user interrupts: steering reaches the running workers, and the end of the session stops them.

import type { ImageContent } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { BY_THE_USER } from "../branch/format.ts";
import { host } from "../host/current.ts";
import { onSignal, sessionOf } from "../host/reach.ts";
import { abortRun } from "../host/session.ts";
import { textOf } from "../text/content.ts";
import type { Round } from "../worker/round.ts";
import type { Shared } from "../worker/shared.ts";

/** While one runs in the background, the user is talking to the trunk about something else. */
const isAwaited = ({ isBackground, parent }: Round): boolean => !isBackground && (!parent || isAwaited(parent));

export function forwardSteering(pi: ExtensionAPI, shared: Shared): void {
  /** What the trunk has not read yet, so a worker that this response spawns has not inherited it. */
  let unseen: [text: string, images: ImageContent[]][] = [];
  /** What was unseen when this turn began. If pi delivers none of it, the user has taken it back. */
  let queued: typeof unseen = [];
  host.onSteering(pi, (text, images) => {
    unseen.push([text, images]);
    for (const round of shared.running.values()) if (isAwaited(round)) round.inbox.send(text, images, true);
  });
  shared.events.on("spawn", (round) => {
    if (!round.parent || isAwaited(round)) for (const message of unseen) round.inbox.send(...message, true);
  });
  let unsubscribe: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    // Alt+Up and Esc empty pi's queue. So does its delivery to the trunk, but no worker is awaited then.
    unsubscribe ??= sessionOf(ctx)?.subscribe((event) => {
      if (event.type !== "queue_update" || event.steering.length > 0) return;
      unseen = [];
      for (const { inbox } of shared.running.values()) inbox.withdrawSteering();
    });
  });
  pi.on("session_shutdown", () => unsubscribe?.());

  pi.on("turn_start", () => {
    queued = unseen;
    unseen = [];
  });
  // By default pi gives the trunk one message a turn, and keeps the others waiting.
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    const typedSince = unseen.filter((one) => !queued.includes(one));
    const at = queued.findIndex(([text]) => text === textOf(message.content));
    queued = queued.slice(Math.max(at, 0) + 1);
    unseen = [...queued, ...typedSince];
  });
}

/** Another extension's tool may ignore the abort, and must not keep pi from quitting. */
const PATIENCE_MS = 15_000;

async function stopWorkers(shared: Shared, ctx: ExtensionContext): Promise<void> {
  const rounds = [...shared.running.values()];
  if (rounds.length === 0) return;
  // The run goes first, or the trunk would answer the results with new spawns.
  const stored = abortRun(ctx);
  for (const round of rounds) round.stop(BY_THE_USER);
  let timer: NodeJS.Timeout | undefined;
  const impatience = new Promise((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS);
  });
  await Promise.race([Promise.allSettled([stored, ...rounds.map(({ ended }) => ended)]), impatience]);
  clearTimeout(timer);
}

export function stopWorkersWithSession(pi: ExtensionAPI, shared: Shared): void {
  let stopping: Promise<unknown> | undefined;
  /** A second call waits for the first too: its workers may be gone while their results are not yet stored. */
  async function stop(ctx: ExtensionContext): Promise<void> {
    stopping = Promise.all([stopping, stopWorkers(shared, ctx)]);
    await stopping;
  }

  pi.on("session_shutdown", async (_event, ctx) => {
    await stop(ctx);
    shared.stopWarming?.();
  });
  pi.on("session_tree", () => shared.stopWarming?.());
  // pi reads the file to resume before it closes this session.
  pi.on("session_before_switch", ({ targetSessionFile: file }, ctx) =>
    file && file === ctx.sessionManager.getSessionFile() ? stop(ctx) : undefined,
  );
  // Headless, pi dies of Ctrl+C with no shutdown, while commands, in their own process groups, run on.
  onSignal(
    pi,
    "SIGINT",
    ({ hasUI }) => !hasUI,
    (ctx) => stop(ctx).finally(() => process.kill(process.pid, "SIGINT")),
  );
  host.beforeSessionIsLost(pi, stop);
}
