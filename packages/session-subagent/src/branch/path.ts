import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";

const paths = new WeakMap<object, SessionEntry[]>();

/** `getBranch()` for hooks that run at every step. pi's own is quadratic; this one walks only what is new. */
export function currentPath(tree: ExtensionContext["sessionManager"]): readonly SessionEntry[] {
  const known = paths.get(tree) ?? [];
  const added: SessionEntry[] = [];
  let entry = tree.getLeafEntry();
  for (; entry && entry !== known.at(-1); entry = tree.getEntry(entry.parentId ?? "")) added.push(entry);
  const path = entry ? known : [];
  for (const next of added.reverse()) path.push(next);
  paths.set(tree, path);
  return path;
}
