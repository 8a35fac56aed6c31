// Builds a worker's session: its history, the user's extensions and ours, its tools and its prompt.
import { realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { Message } from "@mariozechner/pi-ai";
import { type AgentSession, type ExtensionAPI, SessionManager } from "@mariozechner/pi-coding-agent";
import { READ_AGENT_CONSTRAINTS, SUB_AGENT_OUTPUT_GUIDELINES } from "../config/wording.ts";
import { type ModelChoice, REUSABLE_CHANNEL, type ReusableExtension } from "../contract.ts";
import { findResources, loadResources } from "../host/resources.ts";
import { createSession } from "../host/session.ts";
import type { Crew, Worker } from "./crew.ts";

function reusableExtensions(pi: ExtensionAPI): ReusableExtension[] {
  const reusable: ReusableExtension[] = [];
  pi.events.emit(REUSABLE_CHANNEL, reusable);
  return reusable;
}

function seed({ cwd, start }: Worker, history: Message[]): SessionManager {
  const manager = SessionManager.inMemory(cwd);
  for (const message of history) manager.appendMessage(message);
  if (start.briefing) manager.appendMessage({ role: "user", content: start.briefing, timestamp: 0 });
  return manager;
}

export async function openSession(
  crew: Crew,
  worker: Worker,
  history: Message[],
  choice: ModelChoice,
): Promise<AgentSession> {
  const { trunk, cwd, tools } = worker;
  crew.resources ??= findResources(trunk);
  const resources = await crew.resources;
  const reusable = reusableExtensions(crew.pi);
  const reusablePaths = reusable.map(({ url }) => realpathSync(fileURLToPath(url)));
  const extensions = resources.extensions.filter((path) => !reusablePaths.includes(realpathSync(path)));
  const isBuiltIn = (name: string): boolean =>
    crew.pi.getAllTools().some((tool) => tool.name === name && tool.sourceInfo.path.startsWith("builtin:"));

  const resourceLoader = await loadResources(
    trunk,
    { ...resources, extensions },
    {
      cwd,
      builtInTools: tools.filter(isBuiltIn),
      factories: [...reusable.flatMap(({ factory }) => factory ?? []), (pi) => crew.equip(pi, worker)],
      instructions: [SUB_AGENT_OUTPUT_GUIDELINES, ...(worker.start.kind === "read" ? [READ_AGENT_CONSTRAINTS] : [])],
    },
  );
  return createSession(trunk, {
    cwd,
    tools,
    resourceLoader,
    sessionManager: seed(worker, history),
    model: choice.model,
    thinkingLevel: choice.thinkingLevel ?? crew.pi.getThinkingLevel(),
  });
}
