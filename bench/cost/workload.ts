// The shape of a recorded session. Sizes are o200k tokens.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { ROOT } from "../../test/support/hosts.ts";

export interface Call {
  tool: "read" | "bash" | "edit" | "write";
  args: number;
  result: number;
  lines: number;
  /** A read with no range. */
  whole?: boolean;
  /** On an edit: the earlier calls, numbered from 0 through the file, whose text held what it replaces. */
  needs?: number[];
}

/** One model response. A prompt's last step has no calls. */
export interface Step<C = Call> {
  /** Seconds since the previous request. */
  gap: number;
  thinking: number;
  text: number;
  calls: C[];
}

export interface Prompt<C = Call> {
  user: number;
  steps: Step<C>[];
}

export interface Workload {
  name: string;
  prompts: Prompt[];
}

/** The others are two runs of one short session, which would count double in a mean. */
export const isRecorded = (name: string): boolean => !name.startsWith("relay-");

const FOLDER = join(ROOT, "bench/cost/workloads");

export function loadWorkloads(): Workload[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith(".json"))
    .sort()
    .map((file) => ({ ...JSON.parse(readFileSync(join(FOLDER, file), "utf8")), name: basename(file, ".json") }));
}
