// An isolated worker's own repository. It reads the user's objects, and has a copy of everything else.

import { constants, cpSync, existsSync, lstatSync, mkdirSync, readlinkSync, symlinkSync } from "node:fs";
import { copyFile, mkdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import pLimit from "p-limit";
import type { GitOptions } from "../../host/git.ts";
import { realPath } from "../../host/paths.ts";
import { askGit, isRepository, listOfGit } from "../git.ts";
import { type Seen, Snapshots, seenAs } from "../snapshots.ts";
import { REPOSITORY, statOf } from "../store.ts";
import { findPisOwn } from "../tracking.ts";

const IDENTITY = {
  GIT_AUTHOR_NAME: "pi",
  GIT_AUTHOR_EMAIL: "pi@localhost",
  GIT_COMMITTER_NAME: "pi",
  GIT_COMMITTER_EMAIL: "pi@localhost",
};
/** A larger untracked file is not copied, and larger leftovers stay in the clone. */
export const MAX_MOVED_BYTES = 500_000_000;
/** Settings that describe the user's own folder, or would let a push or a submodule command reach out of the clone. */
const NOT_COPIED =
  /^(core\.(bare|worktree|repositoryformatversion|sparsecheckout\w*|ignorestat|fsmonitor)$|(extensions|index|include|includeif|remote|branch|submodule)\.|lfs\.storage$)/;

/** The clone's repository as the worker was given it. */
export interface Beginning {
  /** The user's last commit. */
  head: string;
  /** That commit or, on top of it, a private one with the user's uncommitted work. */
  start: string;
  /** Each as its id, a space and its name. */
  refs: string[];
}

/** With no time limit, since a change to a repository must not be cut short. */
export const git = (args: string[], cwd: string, { env, input }: Omit<GitOptions, "cwd"> = {}): Promise<string> =>
  askGit(args, cwd, { env: { ...IDENTITY, ...env }, input, signal: undefined });

export const linesOf = (output: string): string[] => output.split("\n").filter(Boolean);

export const tipOf = (revision: string, cwd: string): Promise<string> =>
  git(["rev-list", "-1", "--ignore-missing", revision, "--"], cwd);

export const commit = (cwd: string, tree: string, parent: string, message: string): Promise<string> =>
  git(["commit-tree", "--no-gpg-sign", ...(parent ? ["-p", parent] : []), "-m", message, tree], cwd);

export const listRefs = async (cwd: string): Promise<string[]> =>
  linesOf(await git(["for-each-ref", "--format=%(objectname) %(refname)"], cwd));

export const listSubmodules = async (cwd: string): Promise<string[]> =>
  (await listOfGit(["ls-files", "--stage", "-z"], cwd)).flatMap((line) =>
    line.startsWith(REPOSITORY) ? line.slice(line.indexOf("\t") + 1) : [],
  );

/** The values of each setting, as git's files give them in `cwd`. */
async function readSettings(cwd: string): Promise<Map<string, string[]>> {
  const settings = new Map<string, string[]>();
  const listed = await git(["config", "--list", "--show-scope", "-z"], cwd);
  for (const [, scope, key = "", value = "true"] of listed.matchAll(/(\w+)\0([^\n\0]+)(?:\n([^\0]*))?\0/g))
    if (scope !== "command" && !NOT_COPIED.test(key)) settings.set(key, [...(settings.get(key) ?? []), value]);
  return settings;
}

/**
 * Makes git behave as in the user's folder. That includes global settings which hold only there, such as an identity.
 */
async function copySettings(root: string, folder: string): Promise<void> {
  const [users, own] = await Promise.all([readSettings(root), readSettings(folder)]);
  for (const [key, values] of users) {
    const first = values.findIndex((value, at) => value !== own.get(key)?.[at]);
    for (const value of first < 0 ? [] : values.slice(first)) await git(["config", "--add", key, value], folder);
  }
  const common = resolve(root, await git(["rev-parse", "--git-common-dir"], root));
  for (const path of ["info/exclude", "info/attributes"].filter((one) => existsSync(join(common, one))))
    cpSync(join(common, path), join(folder, ".git", path), { dereference: true });
  if (existsSync(join(common, "hooks")))
    cpSync(realPath(join(common, "hooks")), join(folder, ".git/hooks"), { recursive: true, verbatimSymlinks: true });
}

/** Copies the user's files byte for byte, past git's filters. Returns the copies, as they are seen now. */
async function copyFiles(root: string, folder: string): Promise<Map<string, Seen>> {
  const isPisOwn = findPisOwn(root);
  const user = new Snapshots(root, new Map(), { isSkipped: (file) => isPisOwn(file) || isRepository(file) });
  await user.settle();
  const copies = new Map<string, Seen>();
  let failure: unknown;
  await pLimit(16).map([...user.seen], async ([path, { version, size, isIgnored }]) => {
    const [from, to] = [join(root, path), join(folder, path)];
    if (failure || isIgnored || (size > MAX_MOVED_BYTES && user.untracked.has(path))) return;
    try {
      await mkdir(dirname(to), { recursive: true });
      if (statOf(from)?.isSymbolicLink()) symlinkSync(readlinkSync(from, "buffer"), to);
      else await copyFile(from, to, constants.COPYFILE_FICLONE);
      copies.set(path, seenAs({ ...version, isShared: undefined }, lstatSync(to)));
    } catch (error) {
      // Windows lets only some users make links. Without this one, the worker would see another project.
      if (Object(error).syscall === "symlink")
        failure ??= new Error(
          `isolate cannot copy the link ${path} (${Object(error).code}). Spawn a new worker without it`,
        );
      // The worker does without a file that is unreadable, or gone.
      else if (!/EACCES|EPERM|ENOENT/.test(String(error))) failure ??= error;
    }
  });
  // Only now has every copy ended, so that none makes the folder again once it is removed.
  if (failure) throw failure;
  return copies;
}

/**
 * The user's uncommitted work is committed in the clone, so that `git stash`, `reset` or `clean` there removes only the
 * worker's.
 */
export async function makeClone(root: string, folder: string): Promise<Beginning & { base: [string, Seen][] }> {
  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  const clone = ["clone", "--quiet", "--shared", "--mirror", "--template=", root, join(folder, ".git")];
  await git(["-c", "clone.defaultRemoteName=origin", ...clone], root);
  const configure = ["config", "--file", join(folder, ".git/config")];
  await git([...configure, "--remove-section", "remote.origin"], root);
  await git([...configure, "core.bare", "false"], root);
  await git(["update-ref", "-d", "refs/stash"], folder);
  await copySettings(root, folder);

  const head = (await tipOf("HEAD", root)) || (await commit(folder, await git(["mktree"], folder), "", "No files"));
  await git(["read-tree", head], folder);
  const base = [...(await copyFiles(root, folder))];
  // git takes a submodule without its folder for deleted.
  for (const path of await listSubmodules(folder))
    if (!statOf(join(folder, path))) mkdirSync(join(folder, path), { recursive: true });
  await git(["-c", "core.looseCompression=0", "add", "--all", "--force"], folder);
  const tree = await git(["write-tree", "--missing-ok"], folder);
  const isClean = tree === (await git(["rev-parse", `${head}^{tree}`], folder));
  const start = isClean
    ? head
    : await commit(folder, tree, head, "The user's uncommitted work. Build on it; do not amend it");
  await git(["update-ref", "HEAD", start], folder);
  return { head, start, refs: await listRefs(folder), base };
}
