// What a run has spent, and whether it may go on. It reads pi's own records, so it need not trust /cost.
import { existsSync, readFileSync } from "node:fs";
import type { Usage } from "@mariozechner/pi-ai";

/** The environment variable that takes an `Allowance` into pi. */
export const ALLOWANCE = "BENCH_LIVE_ALLOWANCE";

export interface Allowance {
  sessionFile: string;
  /** Where the guard writes why it stopped the run. */
  stopFile: string;
  /** Missing if there is no cap. */
  dollars?: number;
  requests: number;
}

export type Stop = "cap" | "no prices" | "request limit";

/** pi writes the file only once there is something to keep. */
export const readTranscript = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

/** One request that the provider billed. */
export interface Charge {
  /** pi names none for a summary. */
  model?: string;
  tokens: number;
  cost: number;
}

interface Receipt {
  provider?: string;
  model?: string;
  usage?: Usage;
}

/** Responses on any branch, summaries, cache warming, and our record of a summary that failed. */
export function chargesIn(transcript: string): Charge[] {
  // A line without its end was cut by a kill.
  const lines = transcript.split("\n").slice(0, -1);
  return lines.flatMap((line) => {
    const entry: Receipt & { message?: Receipt; data?: { subagent?: Receipt } } = JSON.parse(line);
    const { provider, model, usage } = entry.message ?? entry.data?.subagent ?? entry;
    const tokens = usage ? usage.input + usage.output + usage.cacheRead + usage.cacheWrite : 0;
    return usage && tokens > 0 ? [{ model: model && `${provider}/${model}`, tokens, cost: usage.cost.total }] : [];
  });
}

export const sumOf = (charges: Charge[], key: "tokens" | "cost"): number =>
  charges.reduce((sum, charge) => sum + charge[key], 0);

export function findStop(charges: Charge[], { dollars, requests }: Allowance): Stop | undefined {
  if (dollars !== undefined && charges.some(({ cost }) => cost === 0)) return "no prices";
  if (charges.length >= requests) return "request limit";
  return dollars !== undefined && sumOf(charges, "cost") >= dollars ? "cap" : undefined;
}
