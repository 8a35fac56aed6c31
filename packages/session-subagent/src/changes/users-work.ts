// The user's uncommitted work in an isolated worker's worktree: git neither shows it, commits it nor throws it away.

import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { writeWhole } from "../host/files.ts";
import { outputOf } from "../host/git.ts";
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
  users: Map<string, "hidden" | "shown" | "untracked" | "removed">;
  /** Where the user has each untracked file that the worker moved. */
  origins: Map<string, string>;
}

/** Keeps what is not the worker's out of its commits: the user's uncommitted work, and the files that were not copied. */
export async function hideUsersWork(worktree: Copy): Promise<void> {
  const { root, folder, head, base, users } = worktree;
  const entries = (await listOfGit(["ls-files", "--stage", "-z"], folder)).map((line) => ({
    mode: line.slice(0, 6),
    path: line.slice(line.indexOf("\t") + 1),
  }));
  for (const { mode, path } of entries) if (mode === REPOSITORY) mkdirSync(join(folder, path), { recursive: true });
  const tracked = new Set(entries.map(({ path }) => path));
  const edited = (
    await listOfGit(["diff", "--name-only", "--no-renames", "--ignore-submodules", "-z", head, "--"], root)
  ).filter((path) => tracked.has(path));
  // As bytes, since a name that is not UTF-8 is one reason why a file was not copied.
  const absent = await quietGit(["ls-files", "--deleted", "-z"], { cwd: folder });
  // Throws if git failed, rather than hide nothing.
  outputOf(absent);
  await askGit(["update-index", "--skip-worktree", "-z", "--stdin"], folder, {
    input: Buffer.concat([absent.bytes, Buffer.from(nulSeparated(edited))]),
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
const COMMITS = /\bgit\b.*\b(add|commit)\b/;

const inState = ({ users }: Copy, wanted: string): string[] =>
  [...users].flatMap(([path, state]) => (state === wanted ? path : []));

async function show({ folder, users }: Copy, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  // After `git mv` or `git rm`, git refuses the old name, and with it all the others.
  const indexed = new Set(await listOfGit(["ls-files", "-z"], folder));
  for (const path of paths) if (indexed.has(path)) users.set(path, "shown");
  const input = nulSeparated(paths.filter((path) => indexed.has(path)));
  await askGit(["update-index", "--no-skip-worktree", "-z", "--stdin"], folder, { input });
}

/** Before a command. One that edits a file and commits it at once would otherwise leave it out. */
export async function showNamedFiles(worktree: Copy, command: string): Promise<void> {
  if (COMMITS.test(command))
    await show(
      worktree,
      inState(worktree, "hidden").filter((path) => command.includes(path)),
    );
}

/** The git commands that have run in the worktree since the last call of this, those of scripts and aliases too. */
function takeGitCommands({ name, folder }: Copy): string {
  const file = settingsFile(name, "trace");
  const trace = existsSync(file) ? readFileSync(file, "utf8") : "";
  rmSync(file, { force: true });
  const events: { sid: string; argv?: string[]; worktree?: string }[] = (
    trace.match(/^\{"event":"(start|def_repo)".*\}$/gm) ?? []
  ).map((line) => JSON.parse(line));
  const here = new Set(events.flatMap(({ sid, worktree }) => (worktree && resolve(worktree) === folder ? sid : [])));
  return events.flatMap(({ sid, argv }) => (argv && here.has(sid) ? argv.join(" ") : [])).join("\n");
}

/** An untracked file that has moved with its folder is still the user's, and stays out of commits. */
async function followMoves({ name, folder, base, users, origins }: Copy, gone: string[]): Promise<void> {
  const stampOf = (path: string, stat?: { size: number }): string => `${basename(path)} ${stat?.size}`;
  const byStamp = new Map(gone.map((path) => [stampOf(path, base.seen.get(origins.get(path) ?? path)), path]));
  for (const path of await listOfGit(["ls-files", "--others", "--exclude-standard", "-z"], folder)) {
    const from = byStamp.get(stampOf(path, statOf(join(folder, path))));
    if (!from || users.has(path)) continue;
    users.set(from, "removed").set(path, "untracked");
    origins.set(path, origins.get(from) ?? from);
    appendFileSync(settingsFile(name, "ignore"), `${patternOf(path)}\n`);
  }
}

/** After each call. What git throws away for the worker must be its own work only, or the merge would take the user's too. */
export async function guardUsersWork(worktree: Copy, typed = ""): Promise<void> {
  const { root, folder, head, base, users, origins } = worktree;
  const statHere = (path: string) => statOf(join(folder, path));
  const isTouched = (path: string): boolean => statHere(path)?.ctimeMs !== base.seen.get(path)?.ctimeMs;
  await show(worktree, inState(worktree, "hidden").filter(isTouched));
  for (const path of inState(worktree, "removed").filter(statHere)) users.set(path, "untracked");
  if (!typed) return;

  const command = `${typed}\n${takeGitCommands(worktree)}`;
  const discards = DISCARDS.test(command);
  const gone = inState(worktree, "untracked").filter((path) => !statHere(path));
  if (gone.length > 0) await followMoves(worktree, gone);
  // What the worker removed on purpose must not come back at a later reset.
  for (const path of gone) if (!discards || command.includes(path)) users.set(path, "removed");
  if (!discards) return;

  const differing = new Set(await listOfGit(["diff", "--name-only", "--no-renames", "-z", head, "--"], folder));
  const lost = [
    ...inState(worktree, "shown").filter((path) => !differing.has(path)),
    ...gone.filter((path) => users.get(path) === "untracked"),
  ];
  for (const path of lost) {
    const original = join(root, origins.get(path) ?? path);
    rmSync(join(folder, path), { force: true });
    if (statOf(original)) cpSync(original, join(folder, path), { verbatimSymlinks: true });
  }
}

/** What the worker's shell runs before each command. A worktree has no settings of its own, so they go in variables. */
export function shellPrefixOf({ name }: Copy): string {
  const count = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const [key, value] = [`includeIf.gitdir:worktrees/${name}.path`, settingsFile(name, "config")];
  return `export GIT_TRACE2_EVENT=${quote(settingsFile(name, "trace"))} GIT_CONFIG_COUNT=${count + 1} GIT_CONFIG_KEY_${count}=${quote(key)} GIT_CONFIG_VALUE_${count}=${quote(value)}`;
}
