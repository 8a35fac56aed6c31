// One name for a file, however a model spells it.

import { readlinkSync, realpathSync } from "node:fs";
import { lstat } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { createEditTool, createWriteTool, getAgentDir } from "@mariozechner/pi-coding-agent";

const MAX_LINKS = 40;

function orElse<T>(attempt: () => T, otherwise: () => T): T {
  try {
    return attempt();
  } catch {
    return otherwise();
  }
}

/** Follows links, also to a file that does not exist yet. */
export function realPath(path: string, links = 0): string {
  if (links > MAX_LINKS || dirname(path) === path) return path;
  return orElse(
    () => realpathSync.native(path),
    () => {
      const folder = realPath(dirname(path), links);
      const file = join(folder, basename(path));
      return orElse(
        () => realPath(resolve(folder, readlinkSync(file)), links + 1),
        () => file,
      );
    },
  );
}

/**
 * The file that pi's tool takes `path` to mean. Its releases differ over a leading `@` and odd spaces, and it exports no
 * resolver, so its own tools are run with file operations that only look. `read` finds a file as `edit` does.
 */
export async function targetOf(toolName: string, path: string, cwd: string): Promise<string> {
  let target: string | undefined;
  const skip = async (): Promise<void> => {};
  const writeFile = async (file: string): Promise<void> => {
    target = file;
  };
  const access = async (spelling: string): Promise<void> => {
    target ??= spelling;
    await lstat(spelling);
    target = spelling;
  };
  const readFile = (): Promise<Buffer> => Promise.reject(new Error("Only the path is wanted."));
  const edits = [{ oldText: "a", newText: "b" }];
  const run =
    toolName === "write"
      ? createWriteTool(cwd, { operations: { mkdir: skip, writeFile } }).execute("", { path, content: "" })
      : createEditTool(cwd, { operations: { access, readFile, writeFile } }).execute("", { path, edits });
  // A path that pi rejects is for the real call to report.
  await run.catch(skip);
  return realPath(target ?? resolve(cwd, path));
}

/** The usual file systems of macOS and Windows ignore letter case. */
export function lockKey(file: string, platform: string = process.platform): string {
  return platform === "darwin" || platform === "win32" ? file.normalize().toLowerCase() : file;
}

/** The way from `folder` to `file`, if that is inside it. */
export function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(folder, file);
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path;
}

export const worktreeFolder = (name: string): string => realPath(join(getAgentDir(), "worktrees", name));
