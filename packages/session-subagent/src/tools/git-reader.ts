import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join, resolve } from "node:path";
import { type GitResult, outputOf, tryGit } from "../host/git.ts";

/** Git in one folder, with every setting that would write or start a program turned off. */
export interface GitReader {
  cwd: string;
  hasFilters: boolean;
  attempt(args: string[]): Promise<GitResult>;
  read(args: string[]): Promise<string>;
}

const ENV = {
  LC_ALL: "C",
  // A partial clone fetches what it lacks. Older git knows only the second way to stop that.
  GIT_NO_LAZY_FETCH: "1",
  GIT_ALLOW_PROTOCOL: "",
  // `git --literal-pathspecs` passes it to its hooks, where ":/" would then name a file.
  GIT_LITERAL_PATHSPECS: "0",
  PI_GIT_EMPTY: "",
};

const SETTINGS = [
  // Empty, because git before 2.36 takes "false" for a program's name.
  "core.fsmonitor=",
  `core.hooksPath=${devNull}`,
  "core.quotePath=false",
  // `git diff` rewrites the index even under --no-optional-locks.
  "diff.autoRefreshIndex=false",
  "log.showSignature=false",
  // "remerge" runs merge drivers.
  "log.diffMerges=separate",
  "log.showRoot=true",
  "diff.relative=false",
  "color.status=false",
  "blame.coloring=none",
];

const GLOBAL_FLAGS = ["--no-pager", "--no-optional-locks", ...SETTINGS.flatMap((setting) => ["-c", setting])];

/** To look inside a submodule, git starts again under that submodule's own config. */
export const SKIP_SUBMODULE_FILES = "--ignore-submodules=dirty";

/** For every command that prints a patch. */
export const PATCH_FLAGS = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", SKIP_SUBMODULE_FILES];

/** Filters have no common switch, so each one that is configured is emptied by name. */
function disableFilterKey(key: string): string[] {
  if (key.includes("\uFFFD")) throw new Error(`Cannot turn off the git setting ${key}: its name is not UTF-8.`);
  // -c would split such a key at its first "=".
  return key.includes("=") ? [`--config-env=${key}=PI_GIT_EMPTY`] : ["-c", `${key}=`];
}

export async function openReader(cwd: string, signal?: AbortSignal): Promise<GitReader> {
  const options = { cwd, signal, env: ENV };
  const keys = outputOf(await tryGit([...GLOBAL_FLAGS, "config", "--list", "--name-only", "-z"], options));
  const filterKeys = keys.split("\0").filter((key) => key.startsWith("filter."));
  const flags = [...GLOBAL_FLAGS, ...filterKeys.flatMap(disableFilterKey)];
  const attempt = (args: string[]): Promise<GitResult> => tryGit([...flags, ...args], options);
  return { cwd, hasFilters: filterKeys.length > 0, attempt, read: async (args) => outputOf(await attempt(args)) };
}

/** The argument, unless git would take it for an option. */
export function checkRevision(revision: string): string {
  if (revision.startsWith("-")) throw new Error(`"${revision}" is not a revision. Options are not accepted.`);
  return revision;
}

export async function isRevision(git: GitReader, name: string): Promise<boolean> {
  if (name.startsWith("-")) return false;
  return (await git.attempt(["rev-parse", "--verify", "--quiet", name])).exitCode === 0;
}

/** As pi's own tools do, drops the `@` that a model copies from a mention, but only if that finds a file. */
export function plainPath(path: string | undefined, cwd: string): string | undefined {
  const isMention = path?.startsWith("@") && !existsSync(resolve(cwd, path)) && existsSync(resolve(cwd, path.slice(1)));
  return isMention ? path?.slice(1) : path;
}

/** Ends a command's revisions, so that git never has to guess which argument is a path. */
export function limitTo(path: string | undefined): string[] {
  return path ? ["--", path] : ["--"];
}

/** Notes on where a look at the work tree may differ from plain git's, because no program was run. */
export async function listCaveats(git: GitReader): Promise<string> {
  const root = (await git.read(["rev-parse", "--show-toplevel"])).replace(/\n$/, "");
  const findFiltered = ["-C", root, "ls-files", "--modified", "--", ".", ":(exclude,attr:!filter)"];
  const filtered = git.hasFilters ? await git.read(findFiltered) : "";
  return [
    existsSync(join(root, ".gitmodules")) ? "[Uncommitted changes inside submodules are not checked.]\n" : "",
    filtered && `[Git filters (such as LFS) were not run, so these may only seem changed:]\n${filtered}`,
  ].join("");
}

/** Keeps a mistyped or ignored path from passing for an unchanged one. */
export async function requireTracked(git: GitReader, path: string, revisions: string[] = []): Promise<void> {
  for (const tree of [[], ...revisions.map((revision) => [`--with-tree=${revision}`])]) {
    if ((await git.attempt(["ls-files", "--error-unmatch", ...tree, "--", path])).exitCode === 0) return;
  }
  throw new Error(`git tracks no file at ${path}: it is missing, untracked or ignored.`);
}
