import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";

type Tree = ExtensionContext["sessionManager"];

/**
 * Makes a function that sums up a session's current path, for hooks that run at every step.
 * It visits only the entries that are new since its last call, unless the path has moved.
 */
export function foldPath<State>(initial: () => State, add: (state: State, entry: SessionEntry) => void) {
  const folds = new WeakMap<Tree, { leaf?: SessionEntry; state: State }>();
  return (tree: Tree): State => {
    const known = folds.get(tree);
    const added: SessionEntry[] = [];
    let entry = tree.getLeafEntry();
    for (; entry && entry !== known?.leaf; entry = tree.getEntry(entry.parentId ?? "")) added.push(entry);
    const state = entry && known ? known.state : initial();
    for (const next of added.reverse()) add(state, next);
    folds.set(tree, { leaf: tree.getLeafEntry(), state });
    return state;
  };
}

export const currentPath = foldPath<SessionEntry[]>(
  () => [],
  (path, entry) => path.push(entry),
);

/** The entries from the root to `id`, of a session that need not be open. */
export function pathTo(entries: SessionEntry[], id: string): SessionEntry[] {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const path: SessionEntry[] = [];
  for (let entry = byId.get(id); entry; entry = byId.get(entry.parentId ?? "")) path.push(entry);
  return path.reverse();
}
