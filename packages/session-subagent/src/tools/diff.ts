import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import { TOOL_TEXT } from "../config/wording.ts";
import { outputOf } from "../host/git.ts";
import { dropBlanks } from "./blanks.ts";
import {
  checkRevision,
  type GitReader,
  isRevision,
  limitTo,
  listCaveats,
  openReader,
  PATCH_FLAGS,
  plainPath,
  requireTracked,
} from "./git-reader.ts";
import { cutPage } from "./page.ts";

const parameters = Type.Object({
  from: Type.Optional(Type.String()),
  to: Type.Optional(Type.String()),
  path: Type.Optional(Type.String()),
  staged: Type.Optional(Type.Boolean()),
  offset: Type.Optional(Type.Number()),
});

type Args = Static<typeof parameters>;

const SAME = "No differences.\n";

async function diffFiles(git: GitReader, files: string[]): Promise<string> {
  const missing = files.find((file) => !existsSync(resolve(git.cwd, file)));
  if (missing) throw new Error(`"${missing}" is neither a file nor a known revision.`);
  // Even after "--", a lone dash means standard input.
  const names = files.map((file) => (file === "-" ? "./-" : file));
  const result = await git.attempt(["diff", "--no-index", ...PATCH_FLAGS, "--", ...names]);
  // Exit code 1 stands both for "they differ" and for some errors.
  return result.exitCode === 1 && result.stdout ? result.stdout : outputOf(result) || SAME;
}

/** Two names are files if one is on disk and is no revision. So `./main` picks the file over the branch. */
async function areFiles(git: GitReader, names: string[]): Promise<boolean> {
  for (const name of names) {
    if (existsSync(resolve(git.cwd, name)) && !(await isRevision(git, name))) return true;
  }
  return false;
}

async function chooseRevisions(git: GitReader, { from, to }: Args): Promise<string[]> {
  if (to) return [from || "HEAD", to].map(checkRevision);
  if (from === "index") return [];
  if (from && from !== "HEAD") return [checkRevision(from)];
  if (await isRevision(git, "HEAD")) return ["HEAD"];
  // Before the first commit, compare with the empty tree.
  return [(await git.read(["hash-object", "-t", "tree", "--stdin"])).trim()];
}

async function listUntracked(git: GitReader, path: string | undefined): Promise<string> {
  // A new folder is one line, unless the caller asks about a path.
  const scope = path ? ["--", path] : ["--directory", "--no-empty-directory", "--", ":/"];
  const files = await git.read(["ls-files", "--others", "--exclude-standard", ...scope]);
  return files && `[Untracked, so not in the diff; read them:]\n${files}`;
}

async function compare(git: GitReader, args: Args): Promise<string> {
  const { from, to, path, staged } = args;
  if (staged && (to || from === "index")) throw new Error('staged cannot go with to, or with from: "index".');
  if (from && to && (await areFiles(git, [from, to]))) {
    if (path) throw new Error("path cannot go with two files.");
    return diffFiles(git, [from, to]);
  }
  // Outside a repository, `git diff` would print its usage in place of the cause.
  await git.read(["rev-parse", "--git-dir"]);
  const revisions = await chooseRevisions(git, args);
  const flags = [...PATCH_FLAGS, ...(staged ? ["--cached"] : [])];
  const patch = await git.read(["diff", ...flags, ...revisions, ...limitTo(path)]);
  const readsWorkTree = !staged && !to && !from?.includes("..");
  const untracked = readsWorkTree ? await listUntracked(git, path) : "";
  if (path && !patch && !untracked) {
    const trees = revisions.flatMap((revision) => revision.split(/\.{2,3}/));
    await requireTracked(git, path, trees);
  }
  // Notes come first, where a cut cannot hide them.
  return `${readsWorkTree ? await listCaveats(git) : ""}${untracked}${patch || (untracked ? "" : SAME)}`;
}

export const diffTool: ToolDefinition<typeof parameters, undefined> = {
  name: "diff",
  label: "Diff",
  ...TOOL_TEXT.diff,
  parameters,
  prepareArguments: dropBlanks(parameters),
  async execute(_id, args, signal, _onUpdate, ctx) {
    const output = await compare(await openReader(ctx.cwd, signal), { ...args, path: plainPath(args.path, ctx.cwd) });
    return { content: [{ type: "text", text: cutPage(output, args.offset) }], details: undefined };
  },
};
