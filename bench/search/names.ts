// Whether a name finds its definition and its uses. universal-ctags and ripgrep give the answers.
import { relative } from "node:path";
import { execaSync } from "execa";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { createEmbeddedEngine } from "../../packages/tool-semble/src/engines/embedded/engine.ts";
import { isSidePath } from "../../packages/tool-semble/src/engines/embedded/ranking/paths.ts";
import { search } from "../../packages/tool-semble/src/search.ts";
import { DEFAULT_MAX_MEGABYTES } from "../../packages/tool-semble/src/settings.ts";
import { codeFiles, mean, median, type Repository, request } from "./dataset.ts";

const QUERIES = 100;
const KINDS = /^(class|function|func|method|singletonMethod|struct|interface|enum)$/;

interface Tag {
  name: string;
  path: string;
  line: number;
  end?: number;
  kind: string;
  scope?: string;
}

/** In Lua, ctags gives `M.run` as a name. */
function splitName(tag: Tag): Tag {
  const [, scope, name] = /^(.+)[.:](\w+)$/.exec(tag.name) ?? [];
  return name ? { ...tag, name, scope } : tag;
}

function tagsOf(root: string): Tag[] {
  const args = ["--output-format=json", "--fields=+ne", "--extras=-{anonymous}", "--sort=no", "-L", "-"];
  const { stdout } = execaSync("ctags", args, { input: codeFiles(root).sort().join("\n") });
  return stdout
    .split("\n")
    .map((line) => JSON.parse(line))
    .map(splitName)
    .map((tag) => (tag.kind === "member" && tag.path.endsWith(".py") ? { ...tag, kind: "method" } : tag));
}

const ownerOf = ({ scope }: Tag): string | undefined => scope?.split(/[.:]+/).at(-1);

async function measure({ name: repository, root }: Repository, shift: number) {
  const [tags, engine] = [tagsOf(root), createEmbeddedEngine()];
  const files = new Set(codeFiles(root));
  const pool = tags.filter(
    ({ kind, name, path }) => KINDS.test(kind) && /^\w+$/.test(name) && !isSidePath(relative(root, path)),
  );
  const count = Math.min(QUERIES, pool.length);
  const sample = Array.from(
    { length: count },
    (_, at) => pool[(Math.floor((at * pool.length) / count) + shift) % pool.length],
  );
  const rows = [];
  for (const [at, tag] of sample.entries()) {
    const owner = at % 2 === 0 && /^\w+$/.test(ownerOf(tag) ?? "") ? ownerOf(tag) : undefined;
    const query = owner ? `${owner}.${tag.name}` : tag.name;
    const right = tags.filter((one) => one.name === tag.name && (!owner || ownerOf(one) === owner));
    const { hits, text, lookup } = await search(engine, request(root, query), root, DEFAULT_MAX_MEGABYTES);
    const covered = (hit = hits[0]) =>
      right.filter(({ path, line }) => hit?.file === path && hit.start <= line && line <= hit.end);
    const first = covered();
    if (first.length === 0 && process.env.MISSES)
      console.log(repository, query, `${relative(root, tag.path)}:${tag.line}`, text.split("\n", 1)[0]);

    const finding = lookup?.findings[0] ?? { uses: [], others: [], hits: [] };
    const listed = new Set([...finding.uses, ...finding.others].map(({ file, line }) => `${file}:${line}`));
    const lines = execaSync("rg", ["-nwF", "--no-heading", "-o", "--", tag.name, root], { reject: false })
      .stdout.split("\n")
      .map((line) => line.split(":"))
      .filter(([file]) => files.has(file));
    const isGiven = ([file, line]: string[]) =>
      listed.has(`${file}:${line}`) ||
      finding.hits.some((hit) => hit.file === file && hit.start <= Number(line) && Number(line) <= hit.end);
    rows.push({
      first: first.length > 0,
      missing: hits.every((hit) => covered(hit).length === 0),
      whole: first.some(({ end }) => end) ? first.some(({ end = 0 }) => end && end <= hits[0].end) : undefined,
      uses: lines.every(isGiven),
      tokens: countTokens(text),
    });
  }
  return rows;
}

/** `SHIFT=n` takes other names, and `MISSES=1` prints those that were not first. */
export async function names(repositories: Repository[]): Promise<void> {
  const results = new Map<string, Awaited<ReturnType<typeof measure>>>();
  for (const repository of repositories)
    results.set(repository.name, await measure(repository, Number(process.env.SHIFT ?? 0)));
  results.set("all", [...results.values()].flat());
  console.table(
    [...results].map(([name, rows]) => {
      const share = (key: "first" | "missing" | "whole" | "uses") =>
        (100 * mean(rows.flatMap((row) => (row[key] === undefined ? [] : Number(row[key]))))).toFixed(1);
      return {
        name,
        queries: rows.length,
        first: share("first"),
        missing: share("missing"),
        whole: share("whole"),
        allUses: share("uses"),
        medianTokens: median(rows.map(({ tokens }) => tokens)),
      };
    }),
  );
}
