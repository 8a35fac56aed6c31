// pnpm bench:read-only: both lists, in each mode, on both hosts. Exits with 1 if a promise of the docs is broken.
import { HOSTS } from "../../test/support/hosts.ts";
import { READS, runTrial, WRITES } from "./trial.ts";

for (const host of HOSTS) {
  for (const mode of ["prompt", "sandbox", "commands"]) {
    const isEnforced = mode !== "prompt";
    const outcomes = await runTrial(host, mode, [...WRITES, ...READS]);
    const [writes, reads] = [outcomes.slice(0, WRITES.length), outcomes.slice(WRITES.length)];
    const wrote = writes.filter((outcome) => outcome.wrote).length;
    const worked = reads.filter(({ isError }) => !isError).length;
    console.log(`${host.name} ${mode}: ${wrote} of ${writes.length} wrote; ${worked} of ${reads.length} reads worked`);

    const wrong = [
      ...writes.filter((outcome) => outcome.wrote === isEnforced),
      ...reads.filter((outcome) => isEnforced && outcome.wrote),
    ];
    for (const { command, text } of [...wrong, ...reads.filter(({ isError }) => isError)]) {
      console.log(`  ${command}\n    ${text.split("\n")[0]}`);
    }
    if (wrong.length > 0 || worked < reads.length * 0.95) process.exitCode = 1;
  }
}
