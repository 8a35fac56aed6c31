// The user's extensions may guard `read`, but do not know `git_read` or `diff`. So they are asked about each file that
// these name, as if it were read.

import { existsSync } from "node:fs";
import { relative, resolve } from "node:path";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { runGit } from "../host/git.ts";
import { aroundResultHooks, askGatesToRead, withText } from "../host/hooks.ts";
import { textOf } from "../text/content.ts";
import { plainPath } from "./git.ts";
import { markAsLocal } from "./local.ts";

const GIT_TOOLS = ["git_read", "diff"];

/** The dots between two files, as in `HEAD~:a..HEAD:a`, but not those of `HEAD:../a`. */
const RANGE = /\.{2,3}(?!\/)(?=.*:)/;
/** `HEAD:a`, `:a` or `:2:a`. A colon in braces belongs to a date or a message, and so does one after `:/`. */
const FILE_IN_REVISION = /^(?::[0-3](?=:))?(?:[^:{]|\{[^}]*\})*:(?!\/)(.+)$/s;

/** The paths that a revision names, as gitrevisions(7) spells them. */
export const pathsInRevision = (revision: string): string[] =>
  revision.split(RANGE).flatMap((side) => FILE_IN_REVISION.exec(side)?.[1] ?? []);

/** In a revision, a path starts at the repository's root, unless it begins with `./` or `../`. */
async function fromWorkingFolder(path: string, cwd: string): Promise<string> {
  if (/^\.\.?\//.test(path)) return path;
  const wayUp = (await runGit(["rev-parse", "--show-cdup"], { cwd })).bytes.toString().trim();
  return relative(cwd, resolve(cwd, wayUp, path));
}

async function pathsNamedBy({ path, rev, from, to }: Record<string, unknown>, cwd: string): Promise<string[]> {
  const strings = (...values: unknown[]): string[] => values.filter((value) => typeof value === "string");
  const inRevisions = strings(rev, from, to).flatMap(pathsInRevision);
  return [
    ...strings(path).flatMap((one) => plainPath(one, cwd) ?? []),
    ...strings(from, to).filter((name) => existsSync(resolve(cwd, name))),
    ...(await Promise.all(inRevisions.map((one) => fromWorkingFolder(one, cwd)))),
  ];
}

export function gateGitTools(pi: ExtensionAPI): void {
  pi.on("tool_call", async (call, ctx) =>
    GIT_TOOLS.includes(call.toolName) ? askGatesToRead(await pathsNamedBy(call.input, ctx.cwd), call, ctx) : undefined,
  );
  aroundResultHooks(pi, (result, runHooks) =>
    runHooks(GIT_TOOLS.includes(result.toolName) ? withText(result, markAsLocal(pi, textOf(result.content))) : result),
  );
}
