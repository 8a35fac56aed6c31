// Registers /workers, and tells the trunk what the user did with it. The rest loads on first use.

import { setTimeout as sleep } from "node:timers/promises";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { Text } from "@mariozechner/pi-tui";
import { ONLY_ASKED } from "../contract.ts";
import { imagesOfCommand } from "../host/user-input.ts";
import { ENTRY, FORMAT_VERSION, type Notice, type Start } from "../store/format.ts";
import { outcomesIn, readStored } from "../store/reader.ts";
import { canReceive, isLookingAtBranch } from "../store/visit.ts";
import { textOf } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import type { Pool } from "../workers/pool/pool.ts";
import { asSuggestions, type Command, completeArguments, registerUnlessTaken } from "./commands.ts";
import { mark, rows } from "./drawing.ts";
import { drawCheckRun } from "./steps.ts";
import type { Tell } from "./workers-list.ts";

const VERBS = ["stop", "send", "undo", "jump"];
const POLL_MS = 50;

/** A notice waits for a tool result or for the run's end, since at any other time it would prolong the run. */
export function createTell(pi: ExtensionAPI, pool: Pool): Tell {
  const due = pool.untold;
  const launched: Start[] = [];
  const changes: object[] = [];
  let check: Notice["check"];
  function flush(): void {
    const content = due.splice(0).join("\n");
    const details: Notice = {
      version: FORMAT_VERSION,
      launched: launched.splice(0),
      changes: changes.splice(0),
      check,
    };
    check = undefined;
    const message = { customType: ENTRY.notice, content, display: true, details };
    if (content) pi.sendMessage(message, { triggerTurn: false });
  }
  pi.on("tool_result", (result, ctx) => {
    // A call of our own, such as the diff for /review, ends no step of the trunk. Nor does a result while the trunk
    // still waits for another worker: the notice would lie in pi's queue, which Esc empties.
    if (!ctx.signal?.aborted && !(ONLY_ASKED in result) && !pool.canMoveToBackground) flush();
  });
  // Before a report that has also waited for the user's return starts a run.
  pi.on("session_tree", (_event, ctx) => (isLookingAtBranch(ctx) ? undefined : flush()));
  pi.on("session_shutdown", flush);
  return async (ctx, text, stored) => {
    due.push(text);
    check = stored?.check ?? check;
    launched.push(...(stored?.launched ?? []));
    changes.push(...(stored?.changes ?? []));
    while (due.length > 0 && !canReceive(ctx)) await sleep(POLL_MS);
    flush();
  };
}

export function completeWorkers(
  prefix: string,
  workers: string[],
  running: string[],
  commands: string[] = [],
): string[] {
  const typed = prefix.trimStart().toLowerCase();
  const verb = VERBS.find((name) => typed.startsWith(`${name} `));
  const ended = workers.filter((worker) => !running.includes(worker));
  const targets = verb === "send" ? workers.map((worker) => `${worker} `) : verb === "stop" ? running : ended;
  const forms = verb
    ? targets.map((worker) => `${verb} ${worker}`)
    : [...VERBS.map((name) => `${name} `), "redo", ...commands, ...workers];
  // With a whole form typed, Enter must run it, not pick `w12` for `w1`.
  return forms.includes(typed) || typed === "undo" ? [] : forms.filter((form) => form.startsWith(typed));
}

/** Each of `commands` answers under /workers, and by its own name if that is free. */
export function registerWorkersCommand(pi: ExtensionAPI, pool: Pool, tell: Tell, commands: Command[]): void {
  for (const command of commands) registerUnlessTaken(pi, { pool, tell }, [command]);
  let tree: ExtensionContext["sessionManager"] | undefined;
  pi.on("session_start", (_event, ctx) => {
    tree = ctx.sessionManager;
  });
  pi.registerMessageRenderer(ENTRY.notice, ({ content, details }, { expanded }, theme) => {
    const text = plain(textOf(content).replace(/^The user /gm, "You "));
    const run = readStored<Notice>(details)?.check;
    if (!run) return new Text(theme.fg("muted", text), 1, 0);
    const view = drawCheckRun(run, { cwd: "", isExpanded: expanded });
    const sign = run.status === "passed" ? mark("done", theme) : theme.fg("error", "!");
    const verdict = new Text(`${sign} ${theme.fg("muted", text)}`, 1, 0);
    return rows((width) => [...view.render(width).slice(1), ...verdict.render(width)]);
  });
  pi.registerCommand("workers", {
    description: "List the workers; read, message, stop or undo one",
    getArgumentCompletions(prefix) {
      const typed = prefix.trimStart().toLowerCase();
      const command = commands.find(({ name }) => typed.startsWith(`${name} `));
      if (command) {
        const words = completeArguments(command, typed.slice(command.name.length));
        return asSuggestions(words.map((word) => `${command.name} ${word}`));
      }
      const workers = outcomesIn([...(tree?.getEntries() ?? []), ...pool.ownTree.getEntries()]).keys();
      const forms = completeWorkers(
        prefix,
        [...workers].reverse(),
        [...pool.running.keys()],
        commands.map(({ name }) => name),
      );
      return asSuggestions(forms);
    },
    async handler(args, ctx) {
      const [, word = "", rest = ""] = /^(\S+)\s*(.*)$/s.exec(args.trim()) ?? [];
      const command = commands.find(({ name }) => name === word.toLowerCase());
      const scope = { pool, ctx, tell, images: imagesOfCommand(ctx) };
      if (command) return command.run(scope, rest);
      const { runCommand } = await import("./workers-screen.ts");
      await runCommand(scope, args.trim());
    },
  });
}
