// Arranges a session's tree for /tree. What is stored does not change.
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import type { TreeNode } from "../host/tree.ts";
import { ENTRY } from "../store/format.ts";
import { checkRunIn, startIn } from "../store/reader.ts";
import { blocksOf, textOf } from "../text/content.ts";
import { plain } from "../text/terminal.ts";
import { describeRun } from "./steps.ts";

/** pi indents the trunk by six columns at each fork, so more than these would push it off a narrow screen. */
const FORKS_IN_PLACE = 3;

/** pi prints these texts as they are. A task's row needs only the task. */
function readable(entry: SessionEntry): SessionEntry {
  const run = checkRunIn(entry);
  // pi hides custom entries, and has no words for them.
  if (run) return { ...entry, type: "custom_message", customType: "check", content: describeRun(run), display: true };
  if (entry.type === "custom_message") {
    return { ...entry, content: plain(startIn(entry)?.task ?? textOf(entry.content)) };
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
  for (const node of nodes) {
    node.children = node.children.filter((child) => !listed.has(child) && !isMarker(child));
    // The row goes on with the task, so the label need not repeat it.
    const start = startIn(node.entry);
    if (start) node.label = node.label?.replace(/^(w\d+) (\w+): .*/, start.takesOver ? "$1 takes over" : "$1 $2");
    node.entry = readable(listed.has(node) ? { ...node.entry, parentId: null } : node.entry);
  }
  const numberOf = ({ entry }: TreeNode): number => Number(startIn(entry)?.worker.slice(1));
  return [...roots, ...[...listed].sort((a, b) => numberOf(a) - numberOf(b))];
}
