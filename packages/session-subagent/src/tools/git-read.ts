import { relative, resolve, sep } from "node:path";
import { StringEnum } from "@mariozechner/pi-ai";
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import { TOOL_TEXT } from "../config/wording.ts";
import { dropBlanks } from "./blanks.ts";
import {
  checkRevision,
  type GitReader,
  limitTo,
  listCaveats,
  openReader,
  PATCH_FLAGS,
  plainPath,
  requireTracked,
  SKIP_SUBMODULE_FILES,
} from "./git-reader.ts";
import { cutPage } from "./page.ts";

const parameters = Type.Object({
  action: StringEnum(["status", "log", "show", "blame", "branches"] as const),
  rev: Type.Optional(Type.String()),
  path: Type.Optional(Type.String()),
  offset: Type.Optional(Type.Number()),
});

type Args = Static<typeof parameters>;

const LOG_PAGE = 40;

async function readStatus(git: GitReader, { path }: Args): Promise<string> {
  const flags = ["--short", "--branch", "--untracked-files=normal", SKIP_SUBMODULE_FILES];
  const status = await git.read(["status", ...flags, ...limitTo(path)]);
  const isClean = !status.trimEnd().includes("\n");
  if (isClean && path) await requireTracked(git, path);
  return `${status}${isClean ? "No changes.\n" : ""}${await listCaveats(git)}`;
}

async function readLog(git: GitReader, { rev, path, offset = 1 }: Args): Promise<string> {
  // One commit past the page shows whether more follow, without walking the whole history.
  const count = Math.max(Math.trunc(offset), 1) + LOG_PAGE;
  const flags = [`--max-count=${count}`, "--no-color", "--date=short", "--format=%h %ad %an%d: %s"];
  return (await git.read(["log", ...flags, ...(rev ? [rev] : []), ...limitTo(path)])) || "No commits match.";
}

async function readFileAt(git: GitReader, rev: string, path: string): Promise<string> {
  const object = `${rev}:./${relative(git.cwd, resolve(git.cwd, path)).replaceAll(sep, "/")}`;
  // `git show` would take a missing `[id].tsx` for a pattern, and print nothing.
  const text = await git.read(["cat-file", "-p", object]);
  return text.includes("\0") ? `${path} is binary.` : text;
}

function readShow(git: GitReader, { rev, path }: Args): Promise<string> {
  if (path) return readFileAt(git, rev || "HEAD", path);
  // Without the last two, a clean merge would show no patch.
  const flags = [...PATCH_FLAGS, "--format=medium", "--stat", "--patch", "-m", "--first-parent"];
  return git.read(["show", ...flags, rev || "HEAD", "--"]);
}

function readBlame(git: GitReader, { rev, path }: Args): Promise<string> {
  if (!path) throw new Error("blame needs a path.");
  return git.read(["blame", "--no-textconv", "--date=short", ...(rev ? [rev] : []), "--", path]);
}

async function readBranches(git: GitReader): Promise<string> {
  return (await git.read(["branch", "--list", "--all", "-vv", "--no-color"])) || "No branches yet.";
}

const ACTIONS = { status: readStatus, log: readLog, show: readShow, blame: readBlame, branches: readBranches };

export const gitReadTool: ToolDefinition<typeof parameters, undefined> = {
  name: "git_read",
  label: "Git",
  ...TOOL_TEXT.git_read,
  parameters,
  prepareArguments: dropBlanks(parameters),
  async execute(_id, args, signal, _onUpdate, ctx) {
    if (args.rev) checkRevision(args.rev);
    const path = plainPath(args.path, ctx.cwd);
    const output = await ACTIONS[args.action](await openReader(ctx.cwd, signal), { ...args, path });
    const text = cutPage(output, args.offset, args.action === "log" ? LOG_PAGE : undefined);
    return { content: [{ type: "text", text }], details: undefined };
  },
};
