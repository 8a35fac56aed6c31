// Commands whose short names another extension may have too. Each always answers under /workers.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { notify } from "../host/current.ts";
import type { CommandScope } from "./workers-list.ts";

export interface Command {
  name: string;
  description: string;
  /** The words that may come first in its arguments. */
  complete?(): string[];
  /** `args` is trimmed. */
  run(scope: CommandScope, args: string): Promise<void>;
}

/** Registers all of `commands` or, if one's name is taken, none. With two of one name, pi would rename the other's too. */
export function registerUnlessTaken(pi: ExtensionAPI, scope: Omit<CommandScope, "ctx">, commands: Command[]): void {
  pi.on("session_start", () => {
    const taken = pi.getCommands().map(({ name }) => name.replace(/:\d+$/, ""));
    if (commands.some(({ name }) => taken.includes(name))) return;
    for (const { name, description, run, complete } of commands) {
      pi.registerCommand(name, {
        description,
        handler: (args, ctx) => run({ ...scope, ctx }, args.trim()),
        getArgumentCompletions(prefix) {
          const typed = prefix.trimStart().toLowerCase();
          // With a whole word typed, Enter must run it, and not pick a longer one.
          const words = (complete?.() ?? []).filter((word) => word.startsWith(typed));
          return words.length > 0 && !words.includes(typed)
            ? words.map((value) => ({ value, label: value.trim() }))
            : null;
        },
      });
    }
  });
}

/** What the user types to reach `command`. */
export function spell(pi: ExtensionAPI, { name, description }: Command): string {
  const isOurs = pi.getCommands().some((one) => one.name === name && one.description === description);
  return isOurs ? `/${name}` : `/workers ${name}`;
}

/** Awaits `work` only where pi would otherwise end before it. Elsewhere, a command must return for pi to take more input. */
export async function detach(ctx: ExtensionContext, work: Promise<void>): Promise<void> {
  const reported = work.catch((error: Error) => notify(ctx, error.message, "error"));
  if (ctx.hasUI) reported.catch(() => {});
  else await reported;
}
