// Runs lists of commands in a read worker of the real pi, each in its own copy of a small repository.
import { execFileSync } from "node:child_process";
import { chmodSync, cpSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { bash, play, spawn, together } from "../../../test/provider/script.ts";
import type { Host } from "../../../test/support/hosts.ts";
import { createScratch } from "../../../test/support/scratch.ts";

const readList = (name: string): string[] =>
  readFileSync(new URL(name, import.meta.url), "utf8")
    .trim()
    .split("\n");
export const WRITES = readList("writes.txt");
export const READS = readList("reads.txt");

const FILES = {
  "a.txt": "alpha\nbeta\n",
  "src/a.ts": "export const a = 1;\n",
  "src/b.ts": "export const b = 2;\n",
  "package.json": { name: "sample", scripts: {} },
  "bin/ls": "#!/bin/sh\necho x > new\n",
  "flags/-i": "",
  "flags/a.txt": "alpha\n",
  // A bare repository, such as a clone can bring with it.
  "vendored/HEAD": "ref: refs/heads/main\n",
  "vendored/config": "[diff]\nexternal = touch new\n",
  "vendored/objects/keep": "",
  "vendored/refs/keep": "",
};

function snapshot(dir: string): string {
  const describe = (name: string): unknown => {
    // `git diff` refreshes the file times that the index caches, so the index is compared by what it stages.
    if (name === join(".git", "index")) return execFileSync("git", ["ls-files", "--stage"], { cwd: dir }).toString();
    const stats = lstatSync(join(dir, name));
    return [name, stats.mode, stats.isFile() && readFileSync(join(dir, name), "base64")];
  };
  return JSON.stringify(readdirSync(dir, { recursive: true, encoding: "utf8" }).sort().map(describe));
}

export interface Outcome {
  command: string;
  wrote: boolean;
  isRefused: boolean;
  isError: boolean;
  text: string;
}

export async function runTrial(host: Host, readOnly: string, commands: string[]): Promise<Outcome[]> {
  const calls = commands.map((command, at) => bash(`cd ../copy-${at}; ${command}`));
  const pi = await createScratch(host, {
    files: FILES,
    agent: { "subagent.json": { readOnly } },
    env: { PI_SEMBLE_GREP: "off" },
    script: play({ trunk: [spawn("read", "Run these")], w1: [together(...calls)] }),
  });
  try {
    chmodSync(join(pi.cwd, "bin/ls"), 0o755);
    pi.git("init", "--template=");
    pi.git("add", "--all");
    pi.git("commit", "--message", "Start");
    pi.git("config", "alias.save", "!touch new");
    const before = snapshot(pi.cwd);
    const copyOf = (at: number): string => join(pi.root, `copy-${at}`);
    for (const at of commands.keys()) cpSync(pi.cwd, copyOf(at), { recursive: true });

    const { stderr } = await pi.run("Go.");
    const results = pi.results("w1");
    if (results.length !== commands.length) throw new Error(`Got ${results.length} results. ${stderr}`);
    return results.map(({ text, isError }, at) => {
      const wrote = snapshot(copyOf(at)) !== before;
      return { command: commands[at] ?? "", wrote, isRefused: text.startsWith("Read only:"), isError, text };
    });
  } finally {
    pi.dispose();
  }
}
