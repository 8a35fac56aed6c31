// Loads the three extensions, and prints how long their hooks take between one request and the next.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import orchestrator from "../../../packages/session-orchestrator/src/index.ts";
import subagent from "../../../packages/session-subagent/src/index.ts";
import search from "../../../packages/tool-semble/src/index.ts";

export default function timed(pi: ExtensionAPI): void {
  const steps: Record<string, number>[] = [{}];
  function on(name, handler) {
    pi.on(name, async (...args) => {
      const start = performance.now();
      const pending = handler(...args);
      // Awaiting a plain value would count other tasks' time.
      const result = pending instanceof Promise ? await pending : pending;
      const step = steps.at(-1);
      step[name] = (step[name] ?? 0) + performance.now() - start;
      return result;
    });
  }
  for (const extension of [search, subagent, orchestrator]) extension({ ...pi, on } as ExtensionAPI);
  pi.on("before_provider_request", () => void steps.push({}));
  pi.on("session_shutdown", () => void process.stderr.write(`\nSTEPS ${JSON.stringify(steps)}\n`));
}
