import { copyFile, mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { describeFailure, type Outcome, runSemble } from "./cli-process.ts";
import { isIgnoredUnder, ruleSourceFor } from "./embedded/ignore-rules.ts";
import {
  type Content,
  type Engine,
  type Hit,
  type RelatedRequest,
  type Request,
  type SearchRequest,
  type Target,
  Unsearchable,
} from "./engine.ts";

const NOTHING_TO_INDEX = /^ValueError: No supported files found/m;
const NO_CHUNK = /^No chunk found at /m;
const SKIPPED = "semble skips ignored, empty and JSON files, unknown file types, and files over 1 MB.";

interface CliHit {
  file_path: string;
  start_line: number;
  end_line: number;
  content: string;
}

type Timed<R extends Request> = R & { timeoutSeconds: number };

export function createCliEngine(timeoutSeconds: number): Engine {
  return {
    search: async (request) => dropIgnored(await search({ ...request, timeoutSeconds }), request.scope),
    findRelated: async (request) => dropIgnored(await findRelated({ ...request, timeoutSeconds }), request.scope),
  };
}

/** semble reads only `.gitignore` and `.sembleignore`, and only from the searched folder down. */
async function dropIgnored(hits: Hit[], scope: Target): Promise<Hit[]> {
  if (scope.isFile) return hits;
  const source = await ruleSourceFor(scope.path);
  return hits.filter(({ file }) => !isIgnoredUnder(scope.path, file, source));
}

async function search(request: Timed<SearchRequest>): Promise<Hit[]> {
  const { scope } = request;
  // A file that is asked for by name is searched whatever its kind.
  const outcome = await ask(request, "search", scope.isFile ? "all" : request.content, [request.query]);
  if (!NOTHING_TO_INDEX.test(outcome.stderr)) return readHits(outcome, folderOf(scope));
  if (scope.isFile) throw new Unsearchable(`Cannot search ${basename(scope.path)}: ${SKIPPED} Use read.`);
  return [];
}

async function findRelated(request: Timed<RelatedRequest>): Promise<Hit[]> {
  const folder = folderOf(request.scope);
  const location = [relative(folder, request.file), String(request.line)];
  // Code comes first because a search has usually built that index already.
  for (const content of ["code", "all"] as const) {
    const outcome = await ask(request, "find-related", content, location);
    if (!NO_CHUNK.test(outcome.stderr) && !NOTHING_TO_INDEX.test(outcome.stderr)) return readHits(outcome, folder);
  }
  throw new Unsearchable(`Nothing is indexed at line ${request.line} of ${basename(request.file)}. ${SKIPPED}`);
}

function folderOf(scope: Target): string {
  return scope.isFile ? dirname(scope.path) : scope.path;
}

async function ask(request: Timed<Request>, command: string, content: Content, operands: string[]): Promise<Outcome> {
  const { scope, topK, signal, timeoutSeconds } = request;
  request.onProgress?.("Waiting for semble");
  // Without "--", an operand that starts with a dash is taken for an option.
  const args = [command, "-k", String(topK), "--content", content, "--", ...operands];
  if (!scope.isFile) return runSemble({ args, folder: scope.path, signal, timeoutSeconds });

  // semble takes only folders, so it gets one that holds a copy of the file. The index is thrown away with it.
  const scratch = await mkdtemp(join(tmpdir(), "pi-semble-"));
  try {
    const folder = join(scratch, "source");
    await mkdir(folder);
    await copyFile(scope.path, join(folder, basename(scope.path)));
    return await runSemble({
      args,
      folder,
      signal,
      timeoutSeconds,
      env: { SEMBLE_CACHE_LOCATION: join(scratch, "cache") },
    });
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Reads semble's answer, whose paths are relative to `folder`. */
export function readHits({ failed, stdout, stderr }: Outcome, folder: string): Hit[] {
  if (failed) throw new Error(describeFailure(stderr));
  try {
    const answer: { error?: string; results: CliHit[] } = JSON.parse(stdout);
    if (/^No (results|related chunks) found/.test(answer.error ?? "")) return [];
    return answer.results.map((hit) => ({
      file: join(folder, hit.file_path),
      start: hit.start_line,
      end: hit.end_line,
      code: hit.content,
    }));
  } catch {
    throw new Error(`Cannot read semble's answer. Try \`uv tool upgrade semble\`. It began: ${stdout.slice(0, 200)}`);
  }
}
