// Every word that this package sends to a model. Each request pays for it, so it is short.
import { SPAWN_TOOLS } from "../../session-subagent/src/contract.ts";
import { findSpawnableKinds } from "./session.ts";

/** Depends on the trunk's tools alone, so that it stays cached. */
export function writeOrchestratorPrompt(tools: string[]): string {
  const has = (name: string): boolean => tools.includes(name);
  const kinds = findSpawnableKinds(tools);
  const changer = kinds.find((kind) => kind !== "read");
  const looks = [has("read") && "read", ["semble_search", "grep"].some(has) && "search"].filter(Boolean);
  const steps = [
    "understand",
    has("task") && "plan with `task`",
    kinds.includes("read") && `a read worker investigates${changer ? " (skip if you know enough)" : ""}`,
    changer && `a ${changer} worker edits and tests`,
    "sum up",
  ];
  const rules = [
    looks.length > 0 && `When you know where to look, ${looks.join(" and ")} directly.`,
    ["edit", "write"].some(has) && "Make a small, certain edit yourself.",
    has("bash") && "Run a quick command yourself.",
    `Steps: ${steps.filter(Boolean).join("; ")}.`,
    "For a one-step request, spawn at once with no plan.",
    "In a report, read Risks and Open Questions first, then Findings, then Next Steps.",
    "Retry failed or doubtful work one tier up.",
    "Resume a worker to answer it, question it or extend its work; spawn a new one for other files.",
  ];
  return ["[ORCHESTRATOR MODE]\nYou plan and delegate; workers do the work.", ...rules.filter(Boolean)].join("\n- ");
}

/** Names no other tool, since some may be hidden behind the gateway. */
export function writeRefusal(tool: string, tools: string[]): string {
  const spawns = findSpawnableKinds(tools).map((kind) => SPAWN_TOOLS[kind]);
  return `The orchestrator has no ${tool}. Delegate with ${spawns.join(" or ")}.`;
}
