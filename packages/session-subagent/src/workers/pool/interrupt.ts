// The user interrupts: steering reaches the running workers, and the end of the session stops them.

import type { UserMessage } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { host, notify } from "../../host/current.ts";
import { beforeUserQuits } from "../../host/quit.ts";
import { onSignal } from "../../host/reach.ts";
import { abortRun } from "../../host/session.ts";
import { watchSteering } from "../../host/steering.ts";
import { BY_THE_USER } from "../../store/format.ts";
import { blocksOf, oneLine, textOf } from "../../text/content.ts";
import { plainLine } from "../../text/terminal.ts";
import type { Round } from "../state.ts";
import type { Pool } from "./pool.ts";

/**
 * Whether the trunk is waiting for the round. If not, what the user types is about something else, and is not
 * forwarded.
 */
const isAwaited = ({ isBackground, parent }: Round): boolean => !isBackground && (!parent || isAwaited(parent));

export function forwardSteering(pi: ExtensionAPI, pool: Pool): void {
  /** The trunk has not read these yet, so a worker that it spawns now does not inherit them. */
  const unread = new Set<UserMessage>();
  function forward(message: UserMessage, { inbox }: Round): void {
    const images = blocksOf(message.content).filter((block) => block.type === "image");
    inbox.send(textOf(message.content), images, { message, onGiven: () => takeFromQueue(message) });
  }
  const takeFromQueue = watchSteering(pi, {
    queued(message) {
      unread.add(message);
      for (const round of pool.running.values()) if (isAwaited(round)) forward(message, round);
    },
    delivered: (message) => unread.delete(message),
    withdrawn(message) {
      unread.delete(message);
      for (const { inbox } of pool.running.values()) inbox.withdraw(message);
    },
  });
  pool.events.on("spawn", (round) => {
    if (!round.parent || isAwaited(round)) for (const message of unread) forward(message, round);
  });
}

/** Another extension's tool may ignore the abort, and must not keep pi from quitting. */
const STOP_TIMEOUT_MS = 15_000;

async function stopWorkers(pool: Pool, ctx: ExtensionContext): Promise<void> {
  const rounds = [...pool.running.values()];
  if (rounds.length === 0) return;
  // The trunk's run is aborted first, or it would answer the stopped workers' results with new spawns.
  const stored = abortRun(ctx);
  for (const round of rounds) round.stop(BY_THE_USER);
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise((resolve) => {
    timer = setTimeout(resolve, STOP_TIMEOUT_MS);
  });
  await Promise.race([Promise.allSettled([stored, ...rounds.map((round) => pool.ended(round))]), timeout]);
  clearTimeout(timer);
}

const TASK_LENGTH = 60;

/** One line for each background worker that is still at work. */
function listBackground(pool: Pool): string {
  const rounds = [...pool.running.values()].filter(({ isBackground, signal }) => isBackground && !signal.aborted);
  return rounds.map(({ start }) => `${start.worker} ${plainLine(oneLine(start.task, TASK_LENGTH))}`).join("\n");
}

export function stopWorkersWithSession(pi: ExtensionAPI, pool: Pool): void {
  let stopping: Promise<unknown> | undefined;
  /** A second call waits for the first too: its workers may be gone while their results are not yet stored. */
  async function stop(ctx: ExtensionContext): Promise<void> {
    stopping = Promise.all([stopping, stopWorkers(pool, ctx)]);
    await stopping;
  }

  beforeUserQuits(pi, ({ ui }) => {
    const workers = listBackground(pool);
    return workers ? ui.confirm("Quit, and stop the work in the background?", workers) : undefined;
  });
  pi.on("session_shutdown", async ({ reason }, ctx) => {
    const workers = listBackground(pool);
    await stop(ctx);
    const news = `Stopped in the background:\n${workers}`;
    // pi has closed its screen by now, so a notice would not be seen.
    if (workers && reason === "quit" && host.outputMode(ctx) === "terminal") console.error(news);
    else if (workers) notify(ctx, news, "warning");
    pool.keepWarm();
  });
  pi.on("session_tree", () => pool.keepWarm());
  // pi reads the file to resume before it closes this session.
  pi.on("session_before_switch", ({ targetSessionFile: file }, ctx) =>
    file && file === ctx.sessionManager.getSessionFile() ? stop(ctx) : undefined,
  );
  // Without a UI, Ctrl+C kills pi with no shutdown event, and workers' commands would run on in their own process
  // groups.
  onSignal(
    pi,
    "SIGINT",
    ({ hasUI }) => !hasUI,
    (ctx) => stop(ctx).finally(() => process.kill(process.pid, "SIGINT")),
  );
  host.beforeSessionIsLost(pi, stop);
}
