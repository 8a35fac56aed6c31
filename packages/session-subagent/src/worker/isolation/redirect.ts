// A worker meets the user's absolute paths in what it inherits. They must lead to its own copy.
import { existsSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { EDITORS } from "../../host/launch.ts";
import { targetOf } from "../files/paths.ts";
import type { Worktree } from "./worktree.ts";

const READERS = ["read", "grep", "find", "ls", "semble_search", "git_read", "diff"];

/** The way from `folder` to `file`, if that is inside it. */
export function pathWithin(folder: string, file: string): string | undefined {
  const path = relative(folder, file);
  return isAbsolute(path) || path.split(sep)[0] === ".." ? undefined : path;
}

export function redirectPaths(pi: ExtensionAPI, { user, folder }: Worktree): void {
  pi.on("tool_call", ({ toolName, input }, { cwd }) => {
    if (![...EDITORS, ...READERS].includes(toolName) || !("path" in input) || typeof input.path !== "string") return;
    const file = targetOf(input.path, cwd);
    const path = pathWithin(folder, file) === undefined ? pathWithin(user.root, file) : undefined;
    if (path === undefined) return;
    // What only the user has, such as dependencies, can still be read.
    if (EDITORS.includes(toolName) || existsSync(join(folder, path))) input.path = join(folder, path);
  });
}
