// Arranges a session's tree for /tree. What is stored does not change.
import type { ToolResultMessage } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { TreeNode } from "../host/tree.ts";
import { ENTRY, type Start } from "../store/format.ts";
import { checkRunIn, isSpawnTool, outcomeOfResult, startIn, titleOf } from "../store/reader.ts";
import { blocksOf, textOf } from "../text/content.ts";
import { plain, plainLine } from "../text/terminal.ts";
import { describeRun } from "./steps.ts";
import { gatherWorkers } from "./workers-list.ts";

/** pi indents the trunk by six columns at each fork, so more than these would push it off a narrow screen. */
const FORKS_IN_PLACE = 3;

/** pi starts a custom message's row with its type, so ours get a word that a person knows. */
const TYPE_NAMES = new Map<string, string>([
  [ENTRY.task, "task"],
  [ENTRY.message, "message"],
  [ENTRY.report, "report"],
  [ENTRY.notice, "notice"],
]);

type NameOf = (worker: string) => string;

function describeSpawn(result: ToolResultMessage, nameOf: NameOf): string {
  const outcome = outcomeOfResult(result);
  const { background }: { background?: Start } = Object(result.details);
  if (background) return `sent to ${nameOf(background.worker)} in the background: ${background.task}`;
  if (!outcome) return `worker: ${textOf(result.content)}`;
  return `${outcome.final ? "handed off" : "sent"} to ${nameOf(outcome.worker)}, ${outcome.status}: ${outcome.task}`;
}

/** A copy of an entry that pi draws in words, and with no control characters, which it would print as they are. */
function readable(entry: SessionEntry, nameOf: NameOf): SessionEntry {
  const run = checkRunIn(entry);
  // pi hides custom entries, and has no words for them.
  if (run) return { ...entry, type: "custom_message", customType: "check", content: describeRun(run), display: true };
  if (entry.type === "custom_message") {
    const start = startIn(entry);
    const customType = start?.round ? "resumed" : (TYPE_NAMES.get(entry.customType) ?? entry.customType);
    return { ...entry, customType, content: plain(start ? titleOf(start) : textOf(entry.content)) };
  }
  if (entry.type === "message" && entry.message.role === "toolResult" && isSpawnTool(entry.message.toolName)) {
    // pi shows a result as its call's arguments in JSON. If it cannot find the call, it shows the tool's name alone.
    const toolName = plainLine(describeSpawn(entry.message, nameOf));
    return { ...entry, message: { ...entry.message, toolCallId: "", toolName } };
  }
  if (entry.type !== "message" || entry.message.role !== "assistant") return entry;
  const content = blocksOf(entry.message.content).map((block) =>
    block.type === "text" ? { ...block, text: plain(block.text) } : block,
  );
  return { ...entry, message: { ...entry.message, content } };
}

/** Drops our markers and, where there are many forks, lists the workers below the trunk. It changes `roots`' nodes. */
export function arrangeTree(roots: TreeNode[], path: SessionEntry[]): TreeNode[] {
  const onPath = new Set(path.map(({ id }) => id));
  const nodes = [...roots];
  for (const node of nodes) for (const child of node.children) nodes.push(child);

  const isMarker = ({ entry, children }: TreeNode): boolean =>
    entry.type === "custom" && entry.customType === ENTRY.marker && children.length === 0 && !onPath.has(entry.id);
  // A resumed round or a stronger worker stays under the one before, and the branch that the user is on stays whole.
  const workers = nodes.filter(({ entry }) => {
    const start = startIn(entry);
    return start && !start.round && !start.takesOver && entry.parentId !== null && !onPath.has(entry.id);
  });
  const forks = new Set(workers.map(({ entry }) => entry.parentId));
  const listed = new Set(forks.size > FORKS_IN_PLACE ? workers : []);
  const numberOf = ({ entry }: TreeNode): number => Number(startIn(entry)?.worker.slice(1));
  const below = [...listed].sort((a, b) => numberOf(a) - numberOf(b));
  const known = gatherWorkers(nodes.map(({ entry }) => entry));
  const nameOf: NameOf = (worker) => `${worker} ${known.get(worker)?.kind}`;
  for (const node of nodes) {
    node.children = node.children.filter((child) => !listed.has(child) && !isMarker(child));
    // The stored label ends with the task, which the row shows anyway. A label that the user wrote stays.
    const start = startIn(node.entry);
    if (start) node.label = node.label?.replace(/^w\d+ \w+: .*/, nameOf(start.worker));
    node.entry = readable(listed.has(node) ? { ...node.entry, parentId: null } : node.entry, nameOf);
  }
  return [...roots, ...below];
}
