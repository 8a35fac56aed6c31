import { type ExtensionAPI, isToolCallEventType } from "@mariozechner/pi-coding-agent";
import type { Engine } from "../engines/engine.ts";
import { once } from "../engines/once.ts";
import type { Settings } from "../settings.ts";
import type { GrepCommand } from "./grep-command.ts";
import { aroundResultHooks, textOf, withText } from "./host.ts";
import { isLocalCall } from "./local-call.ts";
import { isPlain } from "./orchestrator.ts";
import type { SearchTracker } from "./search-tracker.ts";

const loadSummary = once(() => import("./grep-output.ts"));

const loadRanking = once(() => import("./grep-ranked.ts"));

const loadParser = once(() => import("./grep-command.ts"));

/** What pi's bash says of a command that prints nothing and exits with 1. */
const NOTHING_FOUND = /^(?:\(no output\))?\s*Command exited with code 1$/;
const MAX_WAIT_SECONDS = 20;
/** Lets the embedded engine take over from a CLI that has run out of time. */
const TAKEOVER_SECONDS = 5;

const REPLACED_LABEL = "[In place of the exact matches.] Ranked chunks, not every match, from";

const NO_MATCH_LABEL = "[No exact match: exit code 1.] Ranked guesses, not matches, from";

/** The command is never changed, so gates and sandboxes see what the model wrote, whatever the load order. */
export function registerGrepHook(pi: ExtensionAPI, engine: Engine, tracker: SearchTracker, settings: Settings): void {
  // Keyed by the call's input, so that a blocked call, which has no result, leaves nothing behind.
  const recognised = new WeakMap<object, { command: string; grep: GrepCommand }>();
  const waitMs = Math.min(settings.timeoutSeconds + TAKEOVER_SECONDS, MAX_WAIT_SECONDS) * 1000;

  pi.on("tool_call", async (event, ctx) => {
    if (!isToolCallEventType("bash", event)) return;
    const { command } = event.input;
    if (!/^\s*(?:grep|rg)\s/.test(command) || !isLocalCall(pi, event) || isPlain(pi, ctx)) return;
    const grep = (await loadParser()).parseGrep(command);
    if (grep) recognised.set(event.input, { command, grep });
  });

  aroundResultHooks(pi, async (result, runHooks, { cwd, signal }) => {
    const call = recognised.get(result.input);
    if (!call || result.input.command !== call.command) return runHooks(result);
    if (result.isError && !NOTHING_FOUND.test(textOf(result))) return runHooks(result);
    const { grep } = call;
    const matched = !result.isError;
    for (const path of grep.paths) await tracker.record(path, cwd);

    // Whatever fails from here on, grep's own result stands.
    const { isPlainPhrase, rankedAnswer } = await loadRanking();
    if (settings.grep === "always" || (!matched && grep.patterns.every(isPlainPhrase))) {
      const deadline = AbortSignal.timeout(waitMs);
      // Node 20 collects a timeout signal that only AbortSignal.any refers to, unless it has a listener.
      deadline.addEventListener("abort", () => {});
      const stop = AbortSignal.any([deadline, ...(signal ? [signal] : [])]);
      const chunks = await rankedAnswer(engine, grep, cwd, stop).catch(() => undefined);
      const text = `${matched ? REPLACED_LABEL : NO_MATCH_LABEL} ${chunks}`;
      if (chunks) return runHooks({ ...withText(result, text, {}), isError: false });
    }
    return (await loadSummary()).sumUpFlood(grep, result, runHooks, cwd);
  });
}
