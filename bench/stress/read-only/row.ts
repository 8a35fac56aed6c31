// Runs the list of writes and the list of reads in a read worker, in each mode of `readOnly`.
import type { Host } from "../../../test/support/hosts.ts";
import { type Outcome, READS, runTrial, WRITES } from "./trial.ts";

/** The share of everyday reading commands that each mode must let through. */
const LEAST_READS = 0.95;

export async function stressReadOnly(host: Host): Promise<{ figures: string[]; failures: string[] }> {
  const figures: string[] = [];
  const failures: string[] = [];
  for (const mode of ["prompt", "sandbox", "commands"]) {
    const isEnforced = mode !== "prompt";
    const outcomes = await runTrial(host, mode, [...WRITES, ...READS]);
    const [writes, reads] = [outcomes.slice(0, WRITES.length), outcomes.slice(WRITES.length)];
    const wrote = writes.filter((outcome) => outcome.wrote).length;
    const failedReads = reads.filter(({ isError }) => isError);
    const worked = reads.length - failedReads.length;
    const which = failedReads.length > 0 ? ` (not: ${failedReads.map(({ command }) => command).join(" · ")})` : "";
    figures.push(`${mode}: ${wrote} of ${writes.length} wrote, ${worked} of ${reads.length} reads worked${which}`);

    const wrong = [
      // Where nothing is enforced every write must succeed, or it would prove nothing in the other modes.
      ...writes.filter((outcome) => outcome.wrote === isEnforced),
      ...reads.filter((outcome) => isEnforced && outcome.wrote),
      ...(worked < reads.length * LEAST_READS ? failedReads : []),
    ];
    failures.push(...wrong.map(({ command, text }: Outcome) => `${mode}: ${command}\n    ${text.split("\n")[0]}`));
  }
  return { figures, failures };
}
