// Draws a session file: the trunk, each worker's branch where it forks, and their sizes.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { readSession } from "../test/support/session-file.ts";

type Session = ReturnType<typeof readSession>;

interface Part {
  type: string;
  text?: string;
  name?: string;
  arguments?: Record<string, unknown>;
}

interface Entry {
  id: string;
  parentId: string | null;
  type: string;
  customType?: string;
  content?: string | Part[];
  message?: { role: string; toolName?: string; content: string | Part[] };
}

const WIDTH = 80;

export function clip(line: string): string {
  return line.length > WIDTH ? `${line.slice(0, WIDTH - 1)}…` : line;
}

/** The words of a message on one line, without its headings. */
export function flatten(text: string): string {
  return text
    .replace(/^#+ .*$/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

export function describeCall(name: string, args: Record<string, unknown>): string {
  return flatten(`${name} ${args.task ?? args.path ?? args.command ?? args.action ?? ""}`);
}

function partsOf({ message, content }: Entry): Part[] {
  const parts = message?.role === "system" ? [] : (message?.content ?? content ?? []);
  return typeof parts === "string" ? [{ type: "text", text: parts }] : parts;
}

function describeEntry(entry: Entry): string[] {
  const { role = entry.customType?.replace("subagent-", ""), toolName } = entry.message ?? {};
  // A call stands for its result too, except for a report, which is how a branch reaches the trunk.
  if (toolName && !toolName.startsWith("spawn_")) return [];
  return partsOf(entry).map(({ name, arguments: args = {}, text = "" }) =>
    name ? describeCall(name, args) : `${toolName ? "report" : role}: ${flatten(text)}`,
  );
}

export function drawTree({ trunk, workers, branch }: Session): string {
  const drawBranch = (worker: string) => [
    `├─┬ ${worker}`,
    ...branch(worker)
      .flatMap(describeEntry)
      .map((line, index, lines) => `│ ${index === lines.length - 1 ? "└" : "├"} ${line}`),
  ];
  const lines = trunk.flatMap((entry: Entry) => [
    ...describeEntry(entry).map((line) => `● ${line}`),
    ...workers.filter((worker) => branch(worker)[0].parentId === entry.id).flatMap(drawBranch),
  ]);
  return lines.map(clip).join("\n");
}

export function drawSizes({ trunk, workers, branch }: Session): string {
  const row = (name: string, ...cells: (string | number)[]) =>
    name.padEnd(6) + cells.map((cell) => String(cell).padStart(12)).join("");
  const measure = (name: string, entries: Entry[]) => {
    const messages = entries.map(partsOf).filter((parts) => parts.length > 0);
    const parts = messages.flat();
    const text = parts.map((part) => part.text ?? part.name + JSON.stringify(part.arguments)).join("\n");
    return row(name, messages.length, parts.filter(({ type }) => type === "toolCall").length, countTokens(text));
  };
  return [
    row("", "messages", "tool calls", "tokens"),
    measure("trunk", trunk),
    ...workers.map((worker) => measure(worker, branch(worker))),
  ].join("\n");
}
