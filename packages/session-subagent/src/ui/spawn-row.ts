// How a spawn looks: while it runs, when it has ended, and as the report of a background worker.

import type { AgentToolResult } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext, SessionEntry, Theme } from "@mariozechner/pi-coding-agent";
import { Box, type Component } from "@mariozechner/pi-tui";
import type { Progress } from "../contract.ts";
import type { ToolLook } from "../host/components.ts";
import { followThinkingSetting, isThinkingHidden } from "../host/thinking.ts";
import { ENTRY, type Outcome, type Start } from "../store/format.ts";
import { messagesOn } from "../store/history.ts";
import { handedOffBy, isSpawnTool, readStored, roundOf, roundsIn } from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import { isAnswer } from "../workers/footer.ts";
import type { Pool } from "../workers/pool/pool.ts";
import type { SpawnLook } from "../workers/spawn-tools.ts";
import { fold, paint, rows } from "./drawing.ts";
import { drawOutcome, drawStatus, drawTitle } from "./outcome.ts";
import { drawRungs, FOLDED_LINES, findRungs, inset } from "./rungs.ts";
import { Steps } from "./steps.ts";

function drawEnd(
  { content, details }: AgentToolResult<unknown>,
  isHandedOff: boolean,
  theme: Theme,
  row: RowContext,
): Component {
  const { expanded, isError, cwd, invalidate } = row;
  const outcome = readStored<Outcome>(details);
  if (outcome) return drawOutcome(outcome, { theme, cwd, isExpanded: expanded, isHandedOff, redraw: invalidate });
  const { progress, background }: { progress?: Progress; background?: Start } = Object(details);
  if (background)
    return rows(() => [`${theme.fg("dim", "→")} ${theme.bold(background.worker)} sent to the background`]);
  if (!progress)
    return fold(paint(textOf(content), isError ? "error" : "toolOutput", theme), FOLDED_LINES, expanded, theme);
  const step = progress.status === "running" ? paint(progress.step || "thinking", "toolOutput", theme) : [];
  return rows(() => [drawStatus(progress, theme), ...step]);
}

type RowContext = Parameters<NonNullable<ToolLook["renderResult"]>>[3];

/** What a row keeps between its frames. */
interface RowState {
  steps?: Steps;
  entries?: SessionEntry[];
  isAlone?: boolean;
  isHandedOff?: boolean;
}

/** Whether the response that made a call waits for no other worker. Undefined until pi has stored it. */
function isOnlySpawn(entries: SessionEntry[], id: string): boolean | undefined {
  for (const message of messagesOn(entries).reverse()) {
    const calls = message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];
    if (calls.some((call) => call.id === id))
      return calls.filter((call) => isSpawnTool(call.name) && call.arguments?.background !== true).length === 1;
  }
  return undefined;
}

/** Whether the response after a call's result is made of workers' reports. Undefined until pi has stored one. */
function wasHandedOff(entries: SessionEntry[], id: string): boolean | undefined {
  const messages = messagesOn(entries);
  const at = messages.findLastIndex((message) => message.role === "toolResult" && message.toolCallId === id);
  const next = at < 0 ? undefined : messages.slice(at).find(({ role }) => role === "assistant");
  return next && Boolean(handedOffBy(next)?.length);
}

export function createSpawnLook(pi: ExtensionAPI, pool: Pool): SpawnLook {
  let tree: ExtensionContext["sessionManager"] | undefined;
  pi.on("session_start", (_event, ctx) => {
    tree = ctx.sessionManager;
  });

  followThinkingSetting(pi);

  /** Until the next response is stored, this goes by whether the report is fit to be the answer. */
  function isHandedOff(details: unknown, row: RowContext): boolean {
    const outcome = readStored<Outcome>(details);
    if (!outcome) return false;
    const state: RowState = row.state;
    state.isHandedOff ??= tree && wasHandedOff(tree.getBranch(), row.toolCallId);
    return state.isHandedOff ?? isAnswer(outcome);
  }

  /** Undefined before the session has started: pi draws a resumed session's rows earlier than that. */
  function drawSteps(details: unknown, theme: Theme, row: RowContext): Component[] | undefined {
    const outcome = readStored<Outcome>(details);
    const subject: Progress | Outcome | undefined = outcome ?? Object(details).progress;
    if (!subject) return [];
    if (!tree) return undefined;
    const state: RowState = row.state;
    state.isAlone ??= isOnlySpawn(tree.getBranch(), row.toolCallId);
    if (!state.isAlone && !row.expanded) return [];

    const running = outcome ? undefined : pool.running.get(subject.worker);
    const readSession = (): SessionEntry[] => [...(tree?.getEntries() ?? []), ...pool.ownTree.getEntries()];
    state.entries ??=
      running?.branch.entries ??
      roundsIn(readSession(), subject.worker).find(({ start }) => roundOf(start) === roundOf(subject))?.entries;
    const rungs = findRungs({ entries: state.entries ?? [], running }, pool.running, readSession);
    state.steps ??= new Steps();
    return drawRungs(state.steps, rungs, Boolean(outcome?.report), {
      theme,
      cwd: row.cwd,
      isExpanded: row.expanded,
      hidesThinking: isThinkingHidden(),
    });
  }

  return (kind) => ({
    renderShell: "self",
    renderCall: (args, theme, { expanded }) => inset(drawTitle(kind, Object(args).task, expanded, theme)),
    renderResult(result, _options, theme, row) {
      let end: { isHandedOff: boolean; view: Component } | undefined;
      let steps: Component[] | undefined;
      let hidesThinking = isThinkingHidden();
      return {
        render(width) {
          // pi does not ask for a new row when the answer arrives or thinking is toggled, so each frame looks.
          const now = isHandedOff(result.details, row);
          if (end?.isHandedOff !== now) end = { isHandedOff: now, view: inset(drawEnd(result, now, theme, row)) };
          if (!steps || hidesThinking !== isThinkingHidden()) steps = drawSteps(result.details, theme, row);
          hidesThinking = isThinkingHidden();
          const lines = (steps ?? []).flatMap((step) => step.render(width));
          // The status, with its clock, comes last: pi redraws everything if a line that has scrolled away changes.
          return [...lines, ...(lines.length > 0 ? [""] : []), ...end.view.render(width)];
        },
        invalidate: () => end?.view.invalidate(),
      };
    },
  });
}

/** pi gives a message's renderer neither the working folder nor a way to ask for another frame. */
export function renderMessages(pi: ExtensionAPI, redraw: () => void): void {
  let cwd = "";
  pi.on("session_start", (_event, ctx) => {
    cwd = ctx.cwd;
  });
  function boxed(theme: Theme, ...parts: Component[]): Component {
    const box = new Box(1, 1, (line) => theme.bg("customMessageBg", line));
    for (const part of parts) box.addChild(part);
    return box;
  }
  pi.registerMessageRenderer(ENTRY.report, ({ details }, { expanded }, theme) => {
    const outcome = readStored<Outcome>(details);
    if (!outcome) return undefined;
    const title = drawTitle(outcome.kind, outcome.task, expanded, theme);
    // No answer follows this report, so one that was written for the user is shown whole.
    const isExpanded = expanded || outcome.final === true;
    return boxed(theme, title, drawOutcome(outcome, { theme, cwd, isExpanded, isHandedOff: false, redraw }));
  });
  // These show only when the user has moved to a worker's branch.
  for (const type of [ENTRY.task, ENTRY.message]) {
    pi.registerMessageRenderer(type, ({ content }, _options, theme) =>
      boxed(theme, fold(paint(textOf(content), "customMessageText", theme), 0, true, theme)),
    );
  }
}
