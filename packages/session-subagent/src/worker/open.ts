// Builds a worker's session: its history, the user's extensions and ours, its tools and its prompt.
import type { Message } from "@mariozechner/pi-ai";
import { type AgentSession, type ExtensionAPI, SessionManager } from "@mariozechner/pi-coding-agent";
import { OUR_PREFIX } from "../branch/format.ts";
import { READ_AGENT_CONSTRAINTS, SUB_AGENT_OUTPUT_GUIDELINES } from "../config/wording.ts";
import type { ModelChoice } from "../contract.ts";
import { gatewayToolsOf } from "../gateway/offer.ts";
import { mendHistory } from "../host/history-mends.ts";
import { unstoredPlanMode } from "../host/plan-mode.ts";
import { loadResources } from "../host/resources.ts";
import { createSession } from "../host/session.ts";
import { withRelevantSections } from "../prompt/context-files/relevant.ts";
import { enforceReadOnly } from "../readonly/enforce.ts";
import type { Crew, Worker } from "./crew.ts";
import { dismissDialogsAfterRun } from "./dialogs.ts";
import { reusableExtensions, toolsKeptOut, workerResources } from "./extensions.ts";
import { watchFiles } from "./files/watch.ts";

/** Extensions restore themselves from their entries, so a mode that the user switched on holds in the worker too. */
async function seed({ cwd, trunk }: Worker, history: Message[]): Promise<SessionManager> {
  const manager = SessionManager.inMemory(cwd);
  const stored = trunk.sessionManager.getBranch().filter((entry) => entry.type === "custom");
  for (const { customType, data } of [...stored, ...(await unstoredPlanMode(trunk))]) {
    // A copy, as if read from the file: an extension may change what it restored.
    if (!customType.startsWith(OUR_PREFIX))
      manager.appendCustomEntry(customType, JSON.parse(JSON.stringify({ data })).data);
  }
  for (const message of history) manager.appendMessage(message);
  return manager;
}

function equip(pi: ExtensionAPI, crew: Crew, worker: Worker): void {
  mendHistory(pi);
  crew.equip(pi, worker);
  if (worker.start.kind === "read") enforceReadOnly(pi, crew.settings(worker.trunk));
  watchFiles(pi, crew, worker);
}

export async function openSession(
  crew: Crew,
  worker: Worker,
  history: Message[],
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
    first: (pi) => dismissDialogsAfterRun(pi, worker),
    factories: [
      ...(worker.isolation ? [worker.isolation.redirect] : []),
      ...reusable.flatMap(({ factory }) => factory ?? []),
      (pi) => equip(pi, crew, worker),
    ],
    instructions: [
      SUB_AGENT_OUTPUT_GUIDELINES,
      ...(worker.start.kind === "read" ? [READ_AGENT_CONSTRAINTS] : []),
      ...(worker.isolation?.instructions ?? []),
    ],
  });
  const { agentsFiles } = resourceLoader.getAgentsFiles();
  const messages = withRelevantSections(history, agentsFiles, crew.settings(trunk).context, worker.start.task);
  return createSession(trunk, {
    cwd,
    tools: [...tools, ...gatewayToolsOf(crew.pi)],
    resourceLoader,
    sessionManager: await seed(worker, messages),
    model: choice.model,
    thinkingLevel: choice.thinkingLevel ?? crew.pi.getThinkingLevel(),
  });
}
