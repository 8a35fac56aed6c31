// Commands whose short names another extension may have too. Each always answers under /workers.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { CommandScope } from "./workers-list.ts";

export interface Command {
  name: string;
  description: string;
  /** `args` is trimmed. */
  run(scope: CommandScope, args: string): Promise<void>;
}

/** Registers all of `commands` or, if one's name is taken, none. With two of one name, pi would rename the other's too. */
export function registerUnlessTaken(pi: ExtensionAPI, scope: Omit<CommandScope, "ctx">, commands: Command[]): void {
  pi.on("session_start", () => {
    const taken = pi.getCommands().map(({ name }) => name.replace(/:\d+$/, ""));
    if (commands.some(({ name }) => taken.includes(name))) return;
    for (const { name, description, run } of commands)
      pi.registerCommand(name, { description, handler: (args, ctx) => run({ ...scope, ctx }, args.trim()) });
  });
}

/** What the user types to reach `command`. */
export function spell(pi: ExtensionAPI, { name, description }: Command): string {
  const isOurs = pi.getCommands().some((one) => one.name === name && one.description === description);
  return isOurs ? `/${name}` : `/workers ${name}`;
}
