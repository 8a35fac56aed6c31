// All that a session, or its last prompt, has changed and the user has not undone.

import { basename, dirname, join, relative, resolve, sep } from "node:path";
import type { ExtensionContext, SessionEntry } from "@mariozechner/pi-coding-agent";
import { pathWithin, realPath } from "../host/paths.ts";
import type { FileChange, FileLog } from "../store/format.ts";
import { undoneIn } from "../store/reader.ts";
import { listFiles } from "../text/content.ts";
import { findRepository, nulSeparated, quietGit } from "./git.ts";
import { concernsUndo, netChanges, pathsOf } from "./log.ts";
import { diffOf } from "./patch.ts";
import { inOrder, type Piece, piecesOn } from "./undo/prompts.ts";

/** Well-known places for keys and logins. The search package stands alone, so it has its own list. */
const CREDENTIALS = [
  /(^|\/)(\.env(rc|[._-](?!example$|sample$|template$)[^/]*)?|id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.npmrc|(auth|token)\.json)$/i,
  /\.(env|pem|key|p12|pfx)$|(^|\/)\.(ssh|aws|gnupg|kube|docker)\//i,
  /(^|[/._-])(credentials?|secrets?|client_secret|service[_-]?account|kubeconfig)[^/]*\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|tfvars|txt)$/i,
];
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;

/** Past this many files, or this much text, the rest are only named. */
const MAX_FILES = 1000;
const MAX_LENGTH = 5_000_000;

/** What a round has changed, while its report has not reached the trunk. */
export type Pending = Required<Pick<Piece, "key" | "fileLog">>;

function findChanges(ctx: ExtensionContext, entries: SessionEntry[], pending: Pending[], isLast: boolean): FileLog[] {
  const path = ctx.sessionManager.getBranch();
  const pieces = new Map<string, Pick<Piece, "promptId" | "fileLog">>(
    piecesOn(path, entries).map((piece) => [piece.key, piece]),
  );
  // A round that is not on the path yet counts towards the prompt that is being answered.
  const current = path.findLast((entry) => entry.type === "message" && entry.message.role === "user")?.id ?? "";
  for (const { key, fileLog } of pending)
    if (concernsUndo(fileLog)) pieces.set(key, { promptId: pieces.get(key)?.promptId ?? current, fileLog });

  const undone = undoneIn(entries);
  const standing = [...pieces].flatMap(([key, { promptId, fileLog }]) => {
    const left = undone.has(key) ? new Set(undone.get(key)?.left) : undefined;
    const changes = fileLog?.changes.filter(({ path }) => !left || left.has(path)) ?? [];
    return fileLog && (!left || changes.length > 0) ? { promptId, log: { ...fileLog, changes } } : [];
  });
  return standing.filter(({ promptId }) => !isLast || promptId === standing.at(-1)?.promptId).map(({ log }) => log);
}

/**
 * Those of `paths` that are outside the project, or that git ignores. git gives up at a path in a submodule or behind a
 * link, so each is put to its own repository, by its real name. If git still fails, all that it was asked are withheld.
 */
async function findIgnored(cwd: string, paths: string[]): Promise<Set<string>> {
  const here = realPath(cwd);
  const project = findRepository(here) ?? here;
  const ignored = new Set<string>();
  const byRepository = new Map<string, { path: string; name: string }[]>();
  for (const path of paths) {
    const folder = realPath(dirname(resolve(here, path)));
    const [file, root] = [join(folder, basename(path)), findRepository(folder)];
    if (pathWithin(project, file) === undefined) ignored.add(path);
    else if (root) {
      const asked = byRepository.get(root) ?? [];
      // Without the `./`, git would read a leading colon as a pattern.
      asked.push({ path, name: `./${relative(root, file)}` });
      byRepository.set(root, asked);
    }
  }
  for (const [root, asked] of byRepository) {
    const input = nulSeparated(asked.map(({ name }) => name));
    const { bytes, exitCode } = await quietGit(["check-ignore", "-z", "--stdin"], { cwd: root, input });
    const names = new Set(bytes.toString().split("\0"));
    for (const { path, name } of asked) if (exitCode > 1 || names.has(name)) ignored.add(path);
  }
  return ignored;
}

interface Request {
  entries: SessionEntry[];
  pending: Pending[];
  isLast?: boolean;
  /** Whether a file's content may be shown, beyond the rules here. */
  mayShow?(path: string): Promise<boolean>;
}

/** One diff, by file, and then what is given by name only. Empty if nothing has changed. */
export async function diffOfSession(
  ctx: ExtensionContext,
  { entries, pending, isLast = false, mayShow }: Request,
): Promise<string> {
  const logs = findChanges(ctx, entries, pending, isLast);
  const changes = netChanges(inOrder(logs)).sort((a, b) => Number(a.path > b.path) - Number(a.path < b.path));
  const ignored = await findIgnored(ctx.cwd, pathsOf(changes));
  const isPrivate = ({ path, isIgnored }: FileChange): boolean =>
    Boolean(isIgnored) || ignored.has(path) || CREDENTIALS.some((pattern) => pattern.test(path.replaceAll(sep, "/")));

  let patch = "";
  const [withheld, beyond]: [string[], string[]] = [[], []];
  for (const [count, change] of changes.entries()) {
    if (count >= MAX_FILES || patch.length > MAX_LENGTH) beyond.push(change.path);
    else {
      const text =
        isPrivate(change) || (await mayShow?.(change.path)) === false ? undefined : await diffOf(change, ctx.cwd);
      if (text === undefined || PRIVATE_KEY.test(text)) withheld.push(change.path);
      else patch += text;
    }
  }
  const all = Number.POSITIVE_INFINITY;
  const notes = [
    withheld.length > 0 &&
      `Changed too, and given by name only (ignored, private or outside the project): ${listFiles(withheld, all)}`,
    beyond.length > 0 && `Changed too, past the size that is shown: ${listFiles(beyond, all)}`,
    ...new Set(logs.map(({ gap }) => gap && `This may be incomplete: ${gap}`)),
  ];
  return [patch.trimEnd(), ...notes].filter(Boolean).join("\n");
}
