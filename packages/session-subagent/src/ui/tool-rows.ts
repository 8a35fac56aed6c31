// How the calls and results of `task`, `scratchpad`, `git_read`, `diff` and tools that we do not know look.
import type { Theme, ToolDefinition } from "@mariozechner/pi-coding-agent";
import type { TSchema } from "@sinclair/typebox";
import type { ToolLook } from "../host/components.ts";
import type { PlanStep } from "../store/notebook.ts";
import { textOf } from "../text/content.ts";
import { plain, plainLine } from "../text/terminal.ts";
import { describeCall } from "../workers/denials.ts";
import { type Color, drawStep, fold, paint, paintPatch, rows } from "./drawing.ts";

const FOLDED_LINES = 10;

/** While they stream, or if the model got them wrong, arguments may be anything. */
type Args = Record<string, unknown>;

interface Look {
  title(args: Args): unknown[];
  body(text: string, args: Args, theme: Theme): string[];
}

/** The part of a line to stress, by the action of `git_read`. */
const GIT_HEADS = new Map<unknown, [RegExp, Color][]>([
  [
    "status",
    [
      [/^## .*/, "accent"],
      [/^[MADRCT] (?= )/, "success"],
      [/^[ MADRCTU?]{2}(?= )/, "warning"],
    ],
  ],
  ["log", [[/^[0-9a-f]{4,}/, "accent"]]],
  ["blame", [[/^\^?[0-9a-f]{4,} .*? \d+\)/, "dim"]]],
  ["branches", [[/^\* \S+/, "accent"]]],
]);

function drawGit(text: string, { action, path }: Args, theme: Theme): string[] {
  if (action === "show" && !path) return paintPatch(text, theme);
  return plain(text)
    .split("\n")
    .map((line) => {
      const [pattern, color] = GIT_HEADS.get(action)?.find(([head]) => head.test(line)) ?? [/^/, "toolOutput"];
      const head = pattern.exec(line)?.[0] ?? "";
      return theme.fg(color, head) + theme.fg("toolOutput", line.slice(head.length));
    });
}

function drawPlan(text: string, { action, steps }: Args, theme: Theme): string[] {
  if (action === "plan" && Array.isArray(steps)) {
    return steps.flatMap((step, index) =>
      drawStep({ status: "pending", text: plain(String(step)).replaceAll("\n", " ") }, index, theme),
    );
  }
  return plain(text)
    .split("\n")
    .map((line) => {
      const [, number, status, step = ""] = /^(\d+)\. \[(pending|in_progress|done|failed)\] (.*)/.exec(line) ?? [];
      if (!status) return theme.fg("toolOutput", line);
      return drawStep({ status: status as PlanStep["status"], text: step }, Number(number) - 1, theme);
    });
}

const LOOKS: Record<string, Look> = {
  task: { title: ({ action }) => [action], body: drawPlan },
  scratchpad: {
    title: ({ action, key }) => [action, key],
    body: (text, { action, value }, theme) => paint(action === "set" ? String(value) : text, "toolOutput", theme),
  },
  git_read: { title: ({ action, rev, path }) => [action, rev, path], body: drawGit },
  diff: {
    title: ({ staged, from, to, path }) => [staged && "staged", from, to && "→", to, path],
    body: (text, _args, theme) => paintPatch(text, theme),
  },
};

export function lookOfTool(tool: string): ToolLook {
  const look: Look = (Object.hasOwn(LOOKS, tool) && LOOKS[tool]) || {
    title: (args) => [describeCall("", args)],
    body: (text, _args, theme) => paint(text, "toolOutput", theme),
  };
  return {
    renderCall(args, theme) {
      const words = look.title(Object(args)).filter((word) => typeof word === "string" && word);
      const name = theme.bold(theme.fg("toolTitle", plainLine(tool)));
      return rows(() => [`${name} ${theme.fg("accent", plainLine(words.join(" ")))}`]);
    },
    renderResult({ content }, { expanded }, theme, { args, isError }) {
      const text = textOf(content);
      const lines = isError ? paint(text, "error", theme) : look.body(text, Object(args), theme);
      return fold(lines, FOLDED_LINES, expanded, theme);
    },
  };
}

export const withLook = <P extends TSchema, D>(tool: ToolDefinition<P, D>): ToolDefinition<P, D> => ({
  ...tool,
  ...lookOfTool(tool.name),
});
