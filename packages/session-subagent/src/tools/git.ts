// `git_read` and `diff`: git, with every way to write or to start a program turned off.

import { existsSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { join, relative, resolve, sep } from "node:path";
import { StringEnum } from "@mariozechner/pi-ai";
import { type ToolDefinition, truncateHead } from "@mariozechner/pi-coding-agent";
import { type Static, Type } from "@sinclair/typebox";
import { type GitResult, outputOf, runGit } from "../host/git.ts";
import { dropBlanks } from "../host/tools.ts";

/** In characters, so that a piece fits a page even at four bytes each. */
const PIECE_LENGTH = 10_000;
/** A piece ends between two values or words if it can: a hook that hides a secret would not know half of one. */
const PIECE_ENDS = ["$", "(?<=[,;])", "(?<=\\s)", ""];
const PIECES = new RegExp(PIECE_ENDS.map((end) => `[^]{1,${PIECE_LENGTH}}${end}`).join("|"), "gu");

/** A line too long for a page is broken up, or no offset could reach its end. */
function breakLine(line: string): string[] {
  if (line.length <= PIECE_LENGTH) return [line];
  const pieces = line.match(PIECES) ?? [];
  return pieces.map((piece, index) => (index < pieces.length - 1 ? `${piece}[line continues]` : piece));
}

/** The part of `output` that starts at line `offset` and fits a tool result, with the way to the rest. */
export function cutPage(output: string, offset = 1, maxLines?: number): string {
  if (!Number.isInteger(offset) || offset < 0) throw new Error(`offset must be a line number, not ${offset}.`);
  const lines = output.replace(/\n$/, "").split("\n").flatMap(breakLine);
  if (offset > lines.length) throw new Error(`offset ${offset} is past the last line, ${lines.length}.`);
  const first = Math.max(offset, 1);
  const page = truncateHead(lines.slice(first - 1).join("\n"), { maxLines });
  if (!page.truncated) return page.content.trim() ? page.content : "(blank)";
  return `${page.content}\n[More follows: repeat with offset=${first + page.outputLines}.]`;
}

/** Git in one folder, with every setting that would write or start a program turned off. */
interface GitReader {
  cwd: string;
  hasFilters: boolean;
  attempt(args: string[]): Promise<GitResult>;
  read(args: string[]): Promise<string>;
}

/**
 * The most output that is read from git: about two hundred pages. Split into lines, it takes many times that in
 * memory.
 */
const MAX_MEGABYTES = 10;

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
const SKIP_SUBMODULE_FILES = "--ignore-submodules=dirty";

/** For every command that prints a patch. */
const PATCH_FLAGS = ["--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short", SKIP_SUBMODULE_FILES];

/** git has no one switch for all filters, so each one that is configured is emptied by name. */
function disableFilterKey(key: string): string[] {
  if (key.includes("\uFFFD")) throw new Error(`Cannot turn off the git setting ${key}: its name is not UTF-8.`);
  // -c would split such a key at its first "=".
  return key.includes("=") ? [`--config-env=${key}=PI_GIT_EMPTY`] : ["-c", `${key}=`];
}

async function openReader(cwd: string, signal?: AbortSignal): Promise<GitReader> {
  const options = { cwd, signal, env: ENV, maxMegabytes: MAX_MEGABYTES };
  const keys = outputOf(await runGit([...GLOBAL_FLAGS, "config", "--list", "--name-only", "-z"], options));
  const filterKeys = keys.split("\0").filter((key) => key.startsWith("filter."));
  const flags = [...GLOBAL_FLAGS, ...filterKeys.flatMap(disableFilterKey)];
  const attempt = (args: string[]): Promise<GitResult> => runGit([...flags, ...args], options);
  return { cwd, hasFilters: filterKeys.length > 0, attempt, read: async (args) => outputOf(await attempt(args)) };
}

/** The argument, unless git would take it for an option. */
function checkRevision(revision: string): string {
  if (revision.startsWith("-")) throw new Error(`"${revision}" is not a revision. Options are not accepted.`);
  return revision;
}

async function isRevision(git: GitReader, name: string): Promise<boolean> {
  if (name.startsWith("-")) return false;
  return (await git.attempt(["rev-parse", "--verify", "--quiet", name])).exitCode === 0;
}

/** As pi's own tools do, drops the `@` that a model copies from a mention, but only if that finds a file. */
export function plainPath(path: string | undefined, cwd: string): string | undefined {
  const isMention = path?.startsWith("@") && !existsSync(resolve(cwd, path)) && existsSync(resolve(cwd, path.slice(1)));
  return isMention ? path?.slice(1) : path;
}

/** Ends a command's revisions, so that git never has to guess which argument is a path. */
function limitTo(path: string | undefined): string[] {
  return path ? ["--", path] : ["--"];
}

/** Notes on where our output may differ from plain git's, because we let git start no other program. */
async function listCaveats(git: GitReader): Promise<string> {
  const root = (await git.read(["rev-parse", "--show-toplevel"])).replace(/\n$/, "");
  const findFiltered = ["-C", root, "ls-files", "--modified", "--", ".", ":(exclude,attr:!filter)"];
  const filtered = git.hasFilters ? await git.read(findFiltered) : "";
  return [
    existsSync(join(root, ".gitmodules")) ? "[Uncommitted changes inside submodules are not checked.]\n" : "",
    filtered && `[Git filters (such as LFS) were not run, so these may only seem changed:]\n${filtered}`,
  ].join("");
}

/** Keeps a mistyped or ignored path from passing for an unchanged one. */
async function requireTracked(git: GitReader, path: string, revisions: string[] = []): Promise<void> {
  for (const tree of [[], ...revisions.map((revision) => [`--with-tree=${revision}`])]) {
    if ((await git.attempt(["ls-files", "--error-unmatch", ...tree, "--", path])).exitCode === 0) return;
  }
  throw new Error(`git tracks no file at ${path}: it is missing, untracked or ignored.`);
}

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
  description: "Read git state. show takes a commit, plus path for a file as it was then.",
  promptSnippet: "Read git",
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

const diffParameters = Type.Object({
  from: Type.Optional(Type.String()),
  to: Type.Optional(Type.String()),
  path: Type.Optional(Type.String()),
  staged: Type.Optional(Type.Boolean()),
  offset: Type.Optional(Type.Number()),
});

type DiffArgs = Static<typeof diffParameters>;

const SAME = "No differences.\n";

async function diffFiles(git: GitReader, files: string[]): Promise<string> {
  const missing = files.find((file) => !existsSync(resolve(git.cwd, file)));
  if (missing) throw new Error(`"${missing}" is neither a file nor a known revision.`);
  // git would print files that the call does not name, and that no gate was asked about.
  const folder = files.find((file) => statSync(resolve(git.cwd, file)).isDirectory());
  if (folder) throw new Error(`"${folder}" is a folder. Compare two files.`);
  // Even after "--", a lone dash means standard input.
  const names = files.map((file) => (file === "-" ? "./-" : file));
  const result = await git.attempt(["diff", "--no-index", ...PATCH_FLAGS, "--", ...names]);
  // Exit code 1 stands both for "they differ" and for some errors.
  return result.exitCode === 1 && result.bytes.length > 0 ? result.bytes.toString() : outputOf(result) || SAME;
}

/** Two names are files if one is on disk and is no revision. So `./main` picks the file over the branch. */
async function areFiles(git: GitReader, names: string[]): Promise<boolean> {
  for (const name of names) {
    if (existsSync(resolve(git.cwd, name)) && !(await isRevision(git, name))) return true;
  }
  return false;
}

async function chooseRevisions(git: GitReader, { from, to }: DiffArgs): Promise<string[]> {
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

async function compare(git: GitReader, args: DiffArgs): Promise<string> {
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

export const diffTool: ToolDefinition<typeof diffParameters, undefined> = {
  name: "diff",
  label: "Diff",
  description:
    "Diff the work tree (or the index, if staged) against from (default HEAD); or from..to, two revisions or files.",
  promptSnippet: "Compare versions",
  parameters: diffParameters,
  prepareArguments: dropBlanks(diffParameters),
  async execute(_id, args, signal, _onUpdate, ctx) {
    const output = await compare(await openReader(ctx.cwd, signal), { ...args, path: plainPath(args.path, ctx.cwd) });
    return { content: [{ type: "text", text: cutPage(output, args.offset) }], details: undefined };
  },
};
