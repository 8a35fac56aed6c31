// The time that our hooks add to one step of a long session, in the real pi.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { call, play } from "../../../test/provider/script.ts";
import { type Host, ROOT } from "../../../test/support/hosts.ts";
import { createScratch, model } from "../../../test/support/scratch.ts";

const STEPS = 40;
const TEXT = "const value = compute(input); // an ordinary line\n".repeat(20);

function sessionOf(cwd: string, count: number): string {
  const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost };
  const origin = { api: "anthropic-messages", provider: "scripted", model: "main", stopReason: "toolUse", usage };
  const entries = Array.from({ length: count + 1 }, (_, index) => {
    const timestamp = Date.now() - 3_600_000 + index;
    const read = { type: "toolCall", id: `call${index}`, name: "read", arguments: { path: "a.txt" } };
    const result = { role: "toolResult", toolCallId: `call${index - 1}`, toolName: "read", isError: false };
    const message =
      index === 0
        ? { role: "user", content: "Start." }
        : index % 2
          ? { role: "assistant", content: [read], ...origin }
          : { ...result, content: [{ type: "text", text: TEXT }] };
    const place = { id: `e${index}`, parentId: index ? `e${index - 1}` : null, timestamp: new Date(timestamp) };
    return { type: "message", ...place, message: { ...message, timestamp } };
  });
  const header = { type: "session", version: 3, id: "long", timestamp: new Date(), cwd };
  return [header, ...entries].map((entry) => `${JSON.stringify(entry)}\n`).join("");
}

async function measure(host: Host, messages: number) {
  const pi = await createScratch(host, {
    extensions: [join(ROOT, "bench/overhead/hooks/timed.ts")],
    files: { "a.txt": TEXT },
    models: [model("main", 5, { contextWindow: 100_000_000 })],
    script: play({ trunk: Array(STEPS).fill(call("read", { path: "a.txt" })) }),
    keepRequests: false,
  });
  try {
    const file = join(pi.root, "long.jsonl");
    writeFileSync(file, sessionOf(pi.cwd, messages));
    const { stderr } = await pi.run("--session", file, "Go on.");
    const steps: Record<string, number>[] = JSON.parse(/^STEPS (.*)/m.exec(stderr)?.[1] ?? "[]");
    if (steps.length !== STEPS + 2) throw new Error(`The run broke off: ${stderr}${pi.provider.problems}`);
    const sum = (times: number[]) => times.reduce((total, time) => total + time, 0);
    const [first, ...rest] = steps.slice(0, -1).map((step) => sum(Object.values(step)));
    const byHook = Object.keys(steps[2]).map((name) => [
      name,
      sum(steps.slice(1).map((step) => step[name] ?? 0)) / STEPS,
    ]);
    const [slowestHook, slowestTime] = byHook.sort((a, b) => Number(b[1]) - Number(a[1]))[0];
    const round = (time: number) => Number(time.toFixed(1));
    return {
      messages,
      "median ms": round(rest.toSorted((a, b) => a - b)[STEPS / 2]),
      "mean ms": round(sum(rest) / STEPS),
      "first step ms": round(first),
      "slowest hook": `${slowestHook} ${round(Number(slowestTime))}`,
    };
  } finally {
    pi.dispose();
  }
}

export async function reportHooks(host: Host, sizes: number[]): Promise<void> {
  const rows = [];
  for (const size of sizes) rows.push(await measure(host, size));
  console.table(rows);
}
