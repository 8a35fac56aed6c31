// Commands whose short names another extension may have too. Each always answers under /workers.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { notify } from "../host/current.ts";
import { imagesOfCommand } from "../host/user-input.ts";
import type { CommandScope } from "./workers-list.ts";

export interface Command {
  name: string;
  description: string;
  /** The words that may come first in its arguments. */
  complete?(): string[];
  /** `args` is trimmed. */
  run(scope: CommandScope, args: string): Promise<void>;
}

/** The words of `command` that start with `prefix`. */
export function completeArguments({ complete }: Command, prefix: string): string[] {
  const typed = prefix.trimStart().toLowerCase();
  const words = (complete?.() ?? []).filter((word) => word.startsWith(typed));
  // With a whole word typed, Enter must run it, and not pick a longer one.
  return words.includes(typed) ? [] : words;
}

export const asSuggestions = (forms: string[]): { value: string; label: string }[] | null =>
  forms.length > 0 ? forms.map((value) => ({ value, label: value.trim() })) : null;

/** Registers all of `commands` or, if one's name is taken, none. With two of one name, pi would rename the other's too. */
export function registerUnlessTaken(pi: ExtensionAPI, scope: Omit<CommandScope, "ctx">, commands: Command[]): void {
  pi.on("session_start", () => {
    const taken = pi.getCommands().map(({ name }) => name.replace(/:\d+$/, ""));
    if (commands.some(({ name }) => taken.includes(name))) return;
    for (const command of commands) {
      const { name, description, run } = command;
      pi.registerCommand(name, {
        description,
        handler: (args, ctx) => run({ ...scope, ctx, images: imagesOfCommand(ctx) }, args.trim()),
        getArgumentCompletions: (prefix) => asSuggestions(completeArguments(command, prefix)),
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
