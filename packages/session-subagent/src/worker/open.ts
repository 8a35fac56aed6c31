// Builds a worker's session: its history, the user's extensions and ours, its tools and its prompt.
import type { AgentSession, ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { READ_AGENT_CONSTRAINTS, ROUND_TEXT, SUB_AGENT_OUTPUT_GUIDELINES } from "../config/wording.ts";
import type { ModelChoice } from "../contract.ts";
import { gatewayToolsOf } from "../gateway/offer.ts";
import { mendHistory } from "../host/history-mends.ts";
import { loadResources } from "../host/resources.ts";
import { createSession } from "../host/session.ts";
import { prefaceWithSections } from "../prompt/context-files/relevant.ts";
import { enforceReadOnly } from "../readonly/enforce.ts";
import type { Crew, Worker } from "./crew.ts";
import { dismissDialogsAfterRun } from "./dialogs.ts";
import { reusableExtensions, toolsKeptOut, workerResources } from "./extensions.ts";
import { watchFiles } from "./files/watch.ts";
import { type Seed, seedSession } from "./seed.ts";
import { obeyWarmingSetting } from "./warmth.ts";

/** It comes before the user's gates, so that they ask about no call that is refused anyway. */
function guard(pi: ExtensionAPI, worker: Worker): void {
  dismissDialogsAfterRun(pi, worker);
  pi.on("tool_call", ({ toolName }) =>
    worker.barred.includes(toolName) ? { block: true, reason: ROUND_TEXT.notNow(toolName) } : undefined,
  );
}

function equip(pi: ExtensionAPI, crew: Crew, worker: Worker): void {
  mendHistory(pi);
  crew.equip(pi, worker);
  if (worker.start.kind === "read") enforceReadOnly(pi, crew.settings(worker.trunk));
  watchFiles(pi, crew, worker);
  obeyWarmingSetting(pi, crew, worker);
}

export async function openSession(
  crew: Crew,
  worker: Worker,
  history: Omit<Seed, "preface">,
  choice: ModelChoice,
): Promise<AgentSession> {
  const resources = await workerResources(crew, worker.trunk);
  const lost = toolsKeptOut(crew.pi, resources);
  worker.tools = worker.tools.filter((name) => !lost.includes(name));
  const { trunk, cwd, tools } = worker;
  const reusable = reusableExtensions(crew.pi);
  const isBuiltIn = (name: string): boolean =>
    crew.pi.getAllTools().some((tool) => tool.name === name && tool.sourceInfo.path.startsWith("builtin:"));

  const resourceLoader = await loadResources(trunk, resources, {
    cwd,
    builtInTools: tools.filter(isBuiltIn),
    first: (pi) => guard(pi, worker),
    factories: [
      ...(worker.isolation ? [worker.isolation.redirect] : []),
      ...reusable.flatMap(({ factory }) => factory ?? []),
      (pi) => equip(pi, crew, worker),
    ],
    instructions: [
      SUB_AGENT_OUTPUT_GUIDELINES,
      ...(worker.start.kind === "read" && !worker.start.isShared ? [READ_AGENT_CONSTRAINTS] : []),
      ...(worker.isolation?.instructions ?? []),
    ],
  });
  const { agentsFiles } = resourceLoader.getAgentsFiles();
  const preface = prefaceWithSections(agentsFiles, crew.settings(trunk).context);
  return createSession(trunk, {
    cwd,
    tools: [...tools, ...gatewayToolsOf(crew.pi)],
    resourceLoader,
    sessionManager: await seedSession(worker, { ...history, preface }),
    model: choice.model,
    thinkingLevel: choice.thinkingLevel ?? crew.pi.getThinkingLevel(),
  });
}
