// pi's own components for a step, used outside its chat.

import type { ToolCall } from "@mariozechner/pi-ai";
import {
  createBashToolDefinition,
  createEditToolDefinition,
  createFindToolDefinition,
  createGrepToolDefinition,
  createLsToolDefinition,
  createReadToolDefinition,
  createWriteToolDefinition,
  type ToolDefinition,
  ToolExecutionComponent,
} from "@mariozechner/pi-coding-agent";
import type { TUI } from "@mariozechner/pi-tui";

export type ToolLook = Pick<ToolDefinition, "renderCall" | "renderResult" | "renderShell">;

const BUILT_IN: Record<string, (cwd: string) => unknown> = {
  bash: createBashToolDefinition,
  edit: createEditToolDefinition,
  find: createFindToolDefinition,
  grep: createGrepToolDefinition,
  ls: createLsToolDefinition,
  read: createReadToolDefinition,
  write: createWriteToolDefinition,
};

/** pi's view of one tool call. We never tell it that the call is running, since it would then start a clock, and preview an edit against the file as it is now. */
export function createCallView(
  { id, name, arguments: args }: ToolCall,
  fallback: ToolLook,
  cwd: string,
): ToolExecutionComponent {
  // The component reads only a definition's renderers, and only asks the screen for frames, which our rows do themselves.
  const definition = (Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name]?.(cwd) : fallback) as ToolDefinition;
  return new ToolExecutionComponent(
    name,
    id,
    args,
    { showImages: false },
    definition,
    { requestRender() {} } as TUI,
    cwd,
  );
}

/** A copy with `clean` applied to each text in it. */
export function mapTexts<T>(value: T, clean: (text: string) => string): T {
  // JSON keeps the shape of what a session stores.
  return JSON.parse(JSON.stringify(value, (_key, inner) => (typeof inner === "string" ? clean(inner) : inner))) as T;
}
