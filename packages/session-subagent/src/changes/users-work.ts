// The user's uncommitted work in an isolated worker's worktree: git neither shows it, commits it nor throws it away.

import { cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { writeWhole } from "../host/files.ts";
import { names } from "./blame.ts";
import { askGit, listOfGit, nulSeparated, quietGit } from "./git.ts";
import type { Snapshots } from "./snapshots.ts";
import { contentOf, MAX_FILE_BYTES, REPOSITORY, statOf, storePath } from "./store.ts";

/** A worktree, as a copy of the user's files. */
export interface Copy {
  /** The top of the user's work tree. */
  root: string;
  name: string;
  folder: string;
  /** The commit that it started on. */
  head: string;
  /** Its files as they were before the work. */
  base: Snapshots;
  /** The files that hold the user's uncommitted work. git overlooks those that are `hidden`, until the worker changes them. */
  users: Map<string, "hidden" | "shown" | "untracked">;
}

/** Keeps what is not the worker's out of its commits: the user's uncommitted work, and the files that were not copied. */
export async function hideUsersWork(user: Snapshots, worktree: Copy): Promise<void> {
  const { folder, head, base, users } = worktree;
  const entries = (await listOfGit(["ls-files", "--stage", "-z"], folder)).map((line) => ({
    mode: line.slice(0, 6),
    path: line.slice(line.indexOf("\t") + 1),
  }));
  for (const { mode, path } of entries) if (mode === REPOSITORY) mkdirSync(join(folder, path), { recursive: true });
  const sparse = new Set(
    (await listOfGit(["ls-files", "-t", "-z"], user.root)).flatMap((line) => (line[0] === "S" ? line.slice(2) : [])),
  );
  const absent = entries.flatMap(({ path }) =>
    !base.seen.has(path) && (sparse.has(path) || user.seen.has(path)) ? path : [],
  );
  const tracked = new Set(entries.map(({ path }) => path));
  const edited = (
    await listOfGit(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", head, "--"], user.root)
  ).filter((path) => tracked.has(path));
  await askGit(["update-index", "--skip-worktree", "-z", "--stdin"], folder, {
    input: nulSeparated([...absent, ...edited]),
  });
  for (const path of edited) users.set(path, "hidden");
  for (const path of base.seen.keys()) if (!tracked.has(path)) users.set(path, "untracked");

  const untracked = [...base.seen.keys()].filter((path) => !tracked.has(path));
  await extendGlobalFile(worktree, "ignore", untracked.map(patternOf));
  const attributes: string[] = [];
  for (const path of edited) {
    const filter = `pi-${attributes.length}`;
    // Quoted, as a pattern here ends at a space.
    if (await defineFilter(worktree, filter, path))
      attributes.push(`${JSON.stringify(patternOf(path))} filter=${filter}`);
  }
  await extendGlobalFile(worktree, "attributes", attributes);
}

const patternOf = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/\p{Cc}/gu, "?")}`;

const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

const settingsFile = (name: string, kind: string): string => storePath("isolated", `${name}.${kind}`);

const configure = ({ name, folder }: Copy, key: string, value: string): Promise<string> =>
  askGit(["config", "--file", settingsFile(name, "config"), key, value], folder);

const GLOBAL_FILES = { ignore: "core.excludesFile", attributes: "core.attributesFile" };

/** Gives the worker a copy of one of the user's own files of patterns, with `lines` added. */
async function extendGlobalFile(worktree: Copy, kind: keyof typeof GLOBAL_FILES, lines: string[]): Promise<void> {
  const { name, folder } = worktree;
  const usual = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", kind);
  const own = resolve(
    folder,
    await askGit(["config", "--type=path", `--default=${usual}`, GLOBAL_FILES[kind]], folder),
  );
  writeWhole(settingsFile(name, kind), [existsSync(own) ? readFileSync(own, "utf8") : "", ...lines, ""].join("\n"));
  await configure(worktree, GLOBAL_FILES[kind], settingsFile(name, kind));
}

/**
 * A filter that takes the user's uncommitted lines out of a file on its way into git, and puts them back on its way out.
 * Where the worker's lines touch them, both stay. False for a file that cannot be merged by lines.
 */
async function defineFilter(worktree: Copy, filter: string, path: string): Promise<boolean> {
  const { name, folder, head, base } = worktree;
  const size = base.seen.get(path)?.size ?? Number.POSITIVE_INFINITY;
  const current = size <= MAX_FILE_BYTES ? contentOf(join(folder, path)) : undefined;
  if (!current || current.isLink || current.bytes.includes(0)) return false;
  const committed = await quietGit(["cat-file", "--filters", `${head}:${path}`], { cwd: folder });
  if (committed.exitCode !== 0 || committed.bytes.includes(0)) return false;

  const [users, heads] = [settingsFile(name, `${filter}-user`), settingsFile(name, `${filter}-head`)];
  writeWhole(users, current.bytes);
  writeWhole(heads, committed.bytes);
  // git takes a filter only as a line of shell, and `merge-file` cannot read a pipe.
  const carry = (from: string, to: string): string =>
    `f=$(mktemp) && cat >"$f" && { git merge-file --ours "$f" ${quote(from)} ${quote(to)} 2>/dev/null; cat "$f"; rm "$f"; }`;
  await configure(worktree, `filter.${filter}.clean`, carry(users, heads).replaceAll("%", "%%"));
  await configure(worktree, `filter.${filter}.smudge`, carry(heads, users).replaceAll("%", "%%"));
  return true;
}

const DISCARDS = /\bgit\b.*\b(checkout|switch|restore|reset|clean|stash)\b/;

/** After each call. What git throws away for the worker must be its own work only, or the merge would take the user's too. */
export async function guardUsersWork({ root, folder, head, base, users }: Copy, command = ""): Promise<void> {
  const inState = (wanted: string): string[] => [...users].flatMap(([path, state]) => (state === wanted ? path : []));
  const touched = inState("hidden").filter(
    (path) => statOf(join(folder, path))?.ctimeMs !== base.seen.get(path)?.ctimeMs,
  );
  for (const path of touched) users.set(path, "shown");
  if (touched.length > 0)
    await askGit(["update-index", "--no-skip-worktree", "-z", "--stdin"], folder, { input: nulSeparated(touched) });
  if (!DISCARDS.test(command)) return;

  const differing = new Set(await listOfGit(["diff", "--name-only", "--no-renames", "-z", head, "--"], folder));
  const lost = [
    ...inState("shown").filter((path) => !differing.has(path)),
    ...inState("untracked").filter((path) => !statOf(join(folder, path)) && !names(command, path)),
  ];
  for (const path of lost) {
    rmSync(join(folder, path), { force: true });
    if (statOf(join(root, path))) cpSync(join(root, path), join(folder, path), { verbatimSymlinks: true });
  }
}

/** What the worker's shell runs before each command. A worktree has no settings of its own, so they go in variables. */
export function shellPrefixOf({ name }: Copy): string {
  const count = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const [key, value] = [`includeIf.gitdir:worktrees/${name}.path`, settingsFile(name, "config")];
  return `export GIT_CONFIG_COUNT=${count + 1} GIT_CONFIG_KEY_${count}=${quote(key)} GIT_CONFIG_VALUE_${count}=${quote(value)}`;
}
