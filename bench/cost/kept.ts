// Rows without our code change only with the benchmark, the host, the peer or /cost's estimate, so their results are kept.
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { type Host, ROOT } from "../../test/support/hosts.ts";
import { writeFiles } from "../../test/support/scratch.ts";
import { replay } from "./replay.ts";
import type { Result } from "./report.ts";
import { isOurs, priceOf, type Row } from "./rows.ts";
import type { Workload } from "./workload.ts";

const FOLDER = join(ROOT, ".cache/cost-bench");
const SOURCES = [
  ...["families", "meter", "model", "project", "replay", "sight", "spawn-tools", "text", "time"].map(
    (name) => `bench/cost/${name}.ts`,
  ),
  ...["server", "anthropic", "openai", "google", "request"].map((name) => `test/provider/${name}.ts`),
  ...["ours", "simulation"].map((name) => `packages/session-subagent/src/cost/${name}.ts`),
  ...["bench/cost/clock.cjs", "test/support/scratch.ts"],
].map((path) => readFileSync(join(ROOT, path), "utf8"));

type Outcome = Pick<Result, "charges" | "estimate">;

export async function replayOrRecall(workload: Workload, row: Row, host: Host, fresh: boolean): Promise<Outcome> {
  const key = JSON.stringify([SOURCES, String(priceOf), workload, row, host]);
  const name = `${createHash("sha256").update(key).digest("hex").slice(0, 16)}.json`;
  if (!fresh && existsSync(join(FOLDER, name))) return JSON.parse(readFileSync(join(FOLDER, name), "utf8"));
  let estimate: number | undefined;
  const charges = await replay(workload, row, host, (dollars) => {
    estimate = dollars;
  });
  if (!isOurs(row)) writeFiles(FOLDER, { [name]: { charges, estimate } });
  return { charges, estimate };
}
