import { chmodSync, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { ROOT } from "./hosts.ts";
import { model, type Scratch, writeFiles } from "./scratch.ts";

const FIXTURES = join(ROOT, "test/fixtures");

/** Stands in the stored sessions for the folder that held the project and the home folder. */
export const SCRATCH_ROOT = "/scratch-root";

/** The project in which the sessions of `v1` were made, and are opened. */
export const FIXTURE_PROJECT = {
  git: true,
  files: {
    "a.txt": "one\n",
    "notes.txt": "A line of notes that is long enough to be worth masking later.\n".repeat(40),
  },
  models: [model("main"), model("small", 1, { contextWindow: 30_000, maxTokens: 2000 })],
};

export const RELEASE_MODELS = [...FIXTURE_PROJECT.models, model("mid", 3)];

/** The folders that scripts/fixtures.ts recorded, oldest first. `v1` is older, and holds only sessions and settings. */
export const listReleases = (): string[] =>
  readdirSync(FIXTURES)
    .filter((name) => name !== "v1")
    .sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

export const fixture = (...path: string[]): string => readFileSync(join(FIXTURES, ...path), "utf8");

/** The agent folder's files that go with the sessions in `folder`. */
export const settingsOf = (folder: string): Record<string, string> =>
  Object.fromEntries(
    ["tools.json", "model-routing.json", "subagent.json", "agents/scout.md"].map((name) => [
      name,
      fixture(folder, "agent", name),
    ]),
  );

/** Text files by path, with their permissions in octal, which a checkout would lose. */
export type Tree = Record<string, [permissions: string, text: string]>;

/** Leaves out `.git`. */
export function readTree(dir: string): Tree {
  const tree: Tree = {};
  for (const path of existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: "utf8" }).sort() : []) {
    const stat = path.startsWith(".git/") ? undefined : statSync(join(dir, path));
    if (stat?.isFile()) tree[path] = [(stat.mode & 0o777).toString(8), readFileSync(join(dir, path), "utf8")];
  }
  return tree;
}

function writeTree(dir: string, tree: Tree): void {
  for (const [path, [permissions, text]] of Object.entries(tree)) {
    writeFiles(dir, { [path]: text });
    chmodSync(join(dir, path), permissions);
  }
}

/** Puts back, in an empty project, all that the `writer` host left. Returns the session's file. */
export function restoreRelease(pi: Scratch, release: string, writer: string): string {
  const read = (name: string) =>
    fixture(release, writer, name).replaceAll(SCRATCH_ROOT, JSON.stringify(pi.root).slice(1, -1));
  pi.git("init");
  const input = fixture(release, writer, "repository.fast-export");
  execaSync("git", ["fast-import"], { cwd: pi.cwd, env: pi.env, extendEnv: false, input });
  writeTree(pi.cwd, JSON.parse(read("project.json")));
  pi.git("reset");
  for (const name of ["snapshots", "outputs"]) writeTree(join(pi.agentDir, name), JSON.parse(read(`${name}.json`)));
  writeFiles(pi.root, { "session.jsonl": read("session.jsonl") });
  return join(pi.root, "session.jsonl");
}
