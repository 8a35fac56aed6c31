// One name for a file, however a model spells it.

import { readlinkSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import { host } from "./current.ts";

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

/** Git Bash, Cygwin and WSL print `C:/src` as `/c/src`, `/cygdrive/c/src` and `/mnt/c/src`. */
export function withDrive(path: string): string {
  return path.includes("\\") ? path : path.replace(/^(?:\/mnt|\/cygdrive)?\/([a-z])(?:\/|$)/i, "$1:/");
}

/** The file that pi's `edit` and `write` take `path` to mean. pi does not export its own resolver. */
export function targetOf(path: string, cwd: string): string {
  const plain = path
    .replace(/^@/, "")
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ")
    .replace(/^~(?=$|[/\\])/, () => homedir());
  const local = orElse(
    () => fileURLToPath(plain),
    () => (host.readsShellDrives && process.platform === "win32" ? withDrive(plain) : plain),
  );
  return realPath(resolve(cwd, local));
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
