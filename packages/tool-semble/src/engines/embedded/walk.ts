import { type Dirent, readdirSync } from "node:fs";
import { basename, sep } from "node:path";
import { enterFolder, isIgnored, type RuleSource, rulesAround, withSeparator } from "./ignore-rules.ts";

/** Version control, dependencies, caches and bundles, which a project without git may have no ignore file for. */
const SKIPPED_FOLDERS = new Set(
  `.git .hg .svn .jj node_modules .venv venv .tox .eggs __pycache__ .mypy_cache .pytest_cache .ruff_cache .cache
  .semble .next dist`.split(/\s+/),
);

export const isGenerated = (folder: string): boolean => SKIPPED_FOLDERS.has(basename(folder));

/**
 * Yields each wanted file under `root` that no ignore file hides, and `undefined` for every other entry, so that the
 * caller can count and pause. Symlinks, pipes and devices are never opened. `onUnopened` hears of each symlink, and of
 * each folder that cannot be listed.
 */
export function* walk(
  root: string,
  isWanted: (file: string) => boolean,
  source: RuleSource,
  isSkipped = isGenerated,
  onUnopened?: (path: string) => void,
): Generator<string | undefined> {
  const pending = [{ folder: root, outer: rulesAround(root, source) }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const entries = list(next.folder, next.folder === root, onUnopened);
    const rules = enterFolder(next.outer, next.folder, (name) => entries.some((entry) => entry.name === name), source);
    const base = withSeparator(next.folder);
    for (const entry of entries) {
      const path = base + entry.name;
      if (entry.isDirectory() && !isIgnored(rules, path + sep) && !isSkipped(path)) {
        pending.push({ folder: path, outer: rules });
      }
      if (onUnopened && entry.isSymbolicLink() && !isIgnored(rules, path)) onUnopened(path);
      yield entry.isFile() && isWanted(path) && !isIgnored(rules, path) ? path : undefined;
    }
  }
}

function list(folder: string, isRequired: boolean, onFailure?: (folder: string) => void): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    if (isRequired) throw error;
    onFailure?.(folder);
    return [];
  }
}
