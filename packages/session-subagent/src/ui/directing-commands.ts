// Offers /plan, /run, /diff and /review. What they do loads on first use.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { SWITCH_CHANNEL } from "../contract.ts";
import { host } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { isPlanning, planStateOf } from "../workers/directing/plan.ts";
import { listTargets } from "../workers/directing/send.ts";
import { isPlain } from "../workers/mode.ts";
import type { Command } from "./commands.ts";
import type { CommandScope } from "./workers-list.ts";

const planActions = lazy(() => import("./plan-actions.ts"));
const runActions = lazy(() => import("./run-actions.ts"));
const diffScreen = lazy(() => import("./diff-screen.ts"));

const PLAN_STATUS = { planning: "[planning: nothing is changed]", approved: "[plan approved]", off: undefined };

export function createDirectingCommands(pi: ExtensionAPI, scope: Omit<CommandScope, "ctx">): Command[] {
  let session: ExtensionContext | undefined;
  /** Closes the choice that follows a plan, once the user has gone on some other way. */
  let choice = new AbortController();

  function showStatus(ctx: ExtensionContext): void {
    session = ctx;
    if (ctx.hasUI) ctx.ui.setStatus("plan", isPlain(pi, ctx) ? undefined : PLAN_STATUS[planStateOf(ctx)]);
  }
  pi.on("session_start", (_event, ctx) => showStatus(ctx));
  pi.on("session_tree", (_event, ctx) => showStatus(ctx));
  pi.on("agent_start", (_event, ctx) => {
    choice.abort();
    showStatus(ctx);
  });
  const stopListening = pi.events.on(SWITCH_CHANNEL, () => session && showStatus(session));
  pi.on("session_shutdown", () => {
    choice.abort();
    // The old host keeps listeners through /reload.
    stopListening();
  });
  host.onPromptEnd(pi, () => {
    const ctx = session;
    if (!ctx?.hasUI || !isPlanning(pi, ctx)) return;
    choice.abort();
    choice = new AbortController();
    const { signal } = choice;
    // It is not awaited, since the prompt is not over until its listeners are. It fails only if the session has gone.
    void planActions()
      .then(({ offerChoice }) => offerChoice({ ...scope, ctx }, signal, () => showStatus(ctx)))
      .catch(() => {});
  });

  return [
    {
      name: "plan",
      description: "Plan with nothing changed; /plan go carries the plan out, /plan off leaves",
      complete: () => ["go", "off"],
      async run(own, args) {
        choice.abort();
        await (await planActions()).runPlanCommand(own, args, () => showStatus(own.ctx));
      },
    },
    {
      name: "run",
      description: "Send a task straight to a worker: /run [w2|read|write|ROLE] text",
      complete: () => (session ? listTargets(scope.pool, session).map((name) => `${name} `) : []),
      run: async (own, args) => (await runActions()).runTask(own, args),
    },
    {
      name: "diff",
      description: "Show all that this session changed; /diff last shows one prompt",
      complete: () => ["last"],
      run: async (own, args) => (await diffScreen()).showDiff(own, args),
    },
    {
      name: "review",
      description: "Have a fresh worker review this session's changes: /review [focus]",
      run: async (own, args) => (await runActions()).runReview(own, args),
    },
  ];
}
