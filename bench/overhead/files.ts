// What following a worker's commands costs in a large repository, and how long undoing a change to all its files takes.
import { bash, play, spawn } from "../../test/provider/script.ts";
import type { Host } from "../../test/support/hosts.ts";
import { createScratch } from "../../test/support/scratch.ts";

const FILES = 20_000;
const COMMANDS = 9;

export const median = (values: number[]): number => Math.round(values.toSorted((a, b) => a - b)[values.length >> 1]);

async function time(run: () => unknown): Promise<number> {
  const startedAt = performance.now();
  await run();
  return Math.round(performance.now() - startedAt);
}

/** `checkout` is the folder of the extensions. */
export async function measureFiles(host: Host, checkout: string): Promise<Record<string, number>> {
  const arrivals: number[] = [];
  const commands = [...Array(COMMANDS).fill("true"), "git ls-files | xargs sed -i s/const/let/"];
  const timed = (command: string) => () => {
    arrivals.push(performance.now());
    return bash(command);
  };
  const files = Array.from({ length: FILES }, (_, at) => [
    `p${at % 20}/d${at % 500}/f${at}.ts`,
    `const a = ${at};\n`.repeat(100),
  ]);
  const pi = await createScratch(host, {
    script: play({ trunk: [spawn("write", "Rename")], w1: commands.map(timed) }),
    extensions: [checkout],
    files: Object.fromEntries(files),
    git: true,
  });
  try {
    const statuses: number[] = [];
    for (let run = 0; run < COMMANDS; run++) statuses.push(await time(() => pi.git("status", "--short")));
    await pi.run("Go.");
    const undo = await time(() => pi.run("--continue", "/undo"));
    const [first = 0, ...later] = arrivals.slice(1).map((at, index) => Math.round(at - arrivals[index]));
    return {
      "git status ms": median(statuses),
      "first command ms": first,
      "later command ms": median(later),
      "undo ms": undo,
      "files not undone": pi.git("status", "--short").split("\n").filter(Boolean).length,
    };
  } finally {
    await pi.dispose();
  }
}
