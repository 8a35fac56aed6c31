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
import { Container, Text, type TUI } from "@mariozechner/pi-tui";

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

/** Adds a line below a call's output, where pi puts a command's time. */
function withFootnote(look: ToolLook, footnote: string): ToolLook {
  return {
    ...look,
    renderResult(result, options, theme, context) {
      const both = new Container();
      // pi's renderer would take our container for the component that it returned last time.
      const output = look.renderResult?.(result, options, theme, { ...context, lastComponent: undefined });
      if (output) both.addChild(output);
      both.addChild(new Text(`\n${theme.fg("muted", footnote)}`, 0, 0));
      return both;
    },
  };
}

/**
 * pi's view of one tool call. We never tell it that the call is running: it would time the call from the moment that
 * it is drawn, and preview an edit against the file as it is now.
 */
export function createCallView(
  { id, name, arguments: args }: ToolCall,
  fallback: ToolLook,
  cwd: string,
  footnote?: string,
): ToolExecutionComponent {
  // The casts hold because the component uses only a definition's renderers, and only the screen's `requestRender`.
  const look = (Object.hasOwn(BUILT_IN, name) ? BUILT_IN[name]?.(cwd) : fallback) as ToolLook;
  const definition = (footnote ? withFootnote(look, footnote) : look) as ToolDefinition;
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
  // The values come from a session file, so a trip through JSON loses nothing.
  return JSON.parse(JSON.stringify(value, (_key, inner) => (typeof inner === "string" ? clean(inner) : inner))) as T;
}
