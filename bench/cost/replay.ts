// One workload through one real pi, billed request by request.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Reply, Request } from "../../test/provider/types.ts";
import { type Host, ROOT } from "../../test/support/hosts.ts";
import { startRpc } from "../../test/support/rpc.ts";
import { createScratch, model } from "../../test/support/scratch.ts";
import { FAMILIES, type Family, type FamilyName } from "./families.ts";
import { costAt, createMeter, outputTokens, type Tokens } from "./meter.ts";
import { createModel, type Turn } from "./model.ts";
import { buildProject } from "./project.ts";
import { isOurs, priceOf, type Row } from "./rows.ts";
import { createWriter } from "./text.ts";
import { createClock } from "./time.ts";
import type { Workload } from "./workload.ts";

const SUMMARY_TOKENS = 1500;
const WINDOW_TOKENS = 200_000;
const SILENCE_MS = 120_000;
/** pi warms only a model that has a cache lifetime, and whose thinking has no budget. */
const WARMABLE = { promptCache: { short: FAMILIES.claude.lifetimeSeconds }, compat: { forceAdaptiveThinking: true } };

export interface Charge extends Tokens, Pick<Turn, "session" | "kind"> {
  /** The prompt's number, from 0, and the virtual time in seconds. */
  prompt: number;
  at: number;
  model: string;
  family: FamilyName;
  /** Dollars per million input tokens. */
  price: number;
}

/** `onEstimate` gets what /cost says that the other side would have cost: plain pi, or for plain pi, ours. */
export async function replay(
  workload: Workload,
  row: Row,
  host: Host,
  onEstimate?: (dollars: number) => void,
): Promise<Charge[]> {
  const built = buildProject(workload);
  const project = row.prepare?.(built) ?? built;
  const { family = "claude" } = row;
  const provider: Family = FAMILIES[family];
  const [startPrompt, meter, writer] = [createModel(project), createMeter(provider), createWriter(3)];
  const charges: Charge[] = [];
  let [prompt, heardAt] = [0, performance.now()];
  let play: ReturnType<typeof startPrompt>;

  function nextTurn(request: Request): Turn {
    if (request.sent.max_tokens === 1) {
      if (!row.warms) throw new Error("A cache was refreshed, though warming is off");
      return { session: request.worker ? "worker" : "trunk", kind: "refresh", reply: { text: "id" } };
    }
    if (request.tools.length === 0) {
      return { session: "summary", kind: "summary", reply: { text: writer.prose(SUMMARY_TOKENS) } };
    }
    return play.respond(request);
  }

  async function script(request: Request): Promise<Reply> {
    heardAt = performance.now();
    const at = clock.seconds();
    const { input, read, write } = meter(request.body, at, request.sent);
    if (input + read + write > WINDOW_TOKENS) throw new Error(`${input + read + write} tokens do not fit the window`);
    const { session, kind, reply, wait = 0 } = nextTurn(request);
    const [output, price] = [outputTokens(reply), priceOf(request.model)];
    charges.push({ prompt, at, session, kind, model: request.model, family, price, input, read, write, output });
    // Only while the response is held back can pi not send its next request too soon.
    if (wait > 0) await clock.pass(wait, waitUntil);
    const cache = { cache_read_input_tokens: read, cache_creation_input_tokens: write };
    return {
      ...(isOurs(row) || family !== "claude" ? reply : thinkAloud(reply)),
      usage: { input_tokens: input, output_tokens: output, ...cache },
    };
  }

  const pi = await createScratch(host, {
    script,
    files: project.files,
    git: true,
    keepRequests: false,
    extensions: row.extensions,
    agent: row.agent,
    settings: { cacheWarming: row.warms ? "idle" : "off" },
    models: (row.models ?? [provider.model.id]).map((id) =>
      model(id, priceOf(id), {
        ...provider.model,
        id,
        cost: costAt(priceOf(id), provider),
        reasoning: true,
        maxTokens: 64_000,
        ...(row.warms && WARMABLE),
      }),
    ),
    env: { ...row.env, NODE_OPTIONS: `--require ${JSON.stringify(join(ROOT, "bench/cost/clock.cjs"))}` },
  });
  pi.env.BENCH_CLOCK = join(pi.root, "clock");
  const clock = createClock(pi.env.BENCH_CLOCK);

  const rpc = startRpc(pi);
  async function waitUntil(isReady: () => boolean | Promise<boolean>): Promise<void> {
    for (; ; await sleep(5)) {
      const crash = rpc.events.find(({ type }) => type === "extension_error");
      if (crash) throw new Error(`${crash.extensionPath}: ${crash.error}`);
      // A setting that was refused would leave the row measuring something else.
      const complaint = rpc.notices().find((text) => /(subagent|routing)\.json|PI_SEMBLE/.test(text));
      if (complaint) throw new Error(complaint);
      if (pi.provider.problems.length > 0) throw new Error(`A request was refused: ${pi.provider.problems[0]}`);
      if (await isReady()) return;
      if (rpc.child.exitCode !== null) throw new Error(`pi ended: ${(await rpc.child).stderr}`);
      if (performance.now() - heardAt > SILENCE_MS) throw new Error("pi fell silent");
    }
  }

  try {
    for (; prompt < project.prompts.length; prompt++) {
      const { message, steps } = project.prompts[prompt];
      [play, rpc.events.length] = [startPrompt(project.prompts[prompt]), 0];
      await clock.pass(steps[0].gap, waitUntil);
      rpc.child.stdin.write(`${JSON.stringify({ type: "prompt", message })}\n`);
      await waitUntil(() => rpc.finishedRuns() > 0);
      if (!play.isAnswered())
        throw new Error(`pi stopped before the last step: ${JSON.stringify(rpc.events).slice(-1000)}`);
      // The old host compacts after a run has ended.
      if (host.name === "old") await waitUntil(async () => !(await rpc.send("get_state")).isCompacting);
    }
    if (row.warms && !clock.hasSeenWarmer()) throw new Error("No cache warmer of pi's set a timer");
    if (onEstimate && row.extensions.length === 0) {
      const { stdout } = await pi.run("-e", ROOT, "--no-session", "/cost all json");
      onEstimate(JSON.parse(stdout).plain.ourCost);
    } else if (onEstimate && isOurs(row)) {
      await rpc.send("prompt", { message: "/cost json" });
      const report = rpc.notices().findLast((text) => text.startsWith("{"));
      if (report) onEstimate(JSON.parse(report).plain.cost);
    }
    return charges;
  } catch (error) {
    throw new Error(`${row.name}, ${workload.name}, prompt ${prompt}: ${(error as Error).message}`);
  } finally {
    rpc.child.kill("SIGKILL");
    await rpc.child;
    pi.dispose();
  }
}

/**
 * The scripted provider refuses a thinking block whose history has changed, which pi's own compaction leaves behind.
 * Only our rows are held to that. The others get their thinking as text, which is billed the same.
 */
function thinkAloud({ thinking, text, calls }: Reply): Reply {
  return { text: [thinking, text].filter(Boolean).join(" "), calls };
}
