import { existsSync } from "node:fs";
import { realpath, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import type { Target } from "./engines/engine.ts";

/** Finds what a path argument names. As in the old host's tools, it may start with `@` or `~`. */
export async function locate(path: string, cwd: string): Promise<Target> {
  const expanded = path.replace(/^@/, "").replace(/^~(?=$|[\\/])/, () => homedir());
  // Git Bash prints `C:/src` as `/c/src`.
  const native = process.platform === "win32" ? expanded.replace(/^\/([a-z])(?:\/|$)/i, "$1:/") : expanded;
  const found = [path, expanded, native].map((name) => resolve(cwd, name)).find((candidate) => existsSync(candidate));
  if (!found) throw new Error(`No such file or folder: ${path}`);
  const stats = await stat(found);
  // Reading a pipe or a device may never end.
  if (!stats.isFile() && !stats.isDirectory()) throw new Error(`Not a regular file or folder: ${path}`);
  return { path: await realpath(found), isFile: stats.isFile() };
}

export function isWithin(parent: string, path: string): boolean {
  const route = relative(parent, path);
  return route.split(sep)[0] !== ".." && !isAbsolute(route);
}
