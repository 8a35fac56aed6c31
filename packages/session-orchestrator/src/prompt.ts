// Every word that this package sends to a model. Each request pays for it, so it is short.
import { SPAWN_TOOLS, TIERS } from "../../session-subagent/src/contract.ts";
import { sumPrice } from "./detect.ts";
import { nameChoice, nameModel, type Tiers } from "./routing.ts";
import { findSpawnableKinds } from "./session.ts";

const TIER_USES = { low: "look-ups", medium: "most questions, fixes and features", high: "design, or a baffling bug" };

/** Undefined if there is nothing to choose. */
function describeTiers(tiers: Tiers): string | undefined {
  const firsts = TIERS.flatMap((tier) => tiers[tier].choices.slice(0, 1).map((choice) => ({ tier, ...choice })));
  if (new Set(firsts.map(nameChoice)).size <= 1) return undefined;
  const top = Math.max(...firsts.map(({ model }) => sumPrice(model)));
  const prices = firsts.map(({ tier, model, thinkingLevel }) => {
    const price = top > 0 ? `; price ${Number((sumPrice(model) / top).toPrecision(2))}` : "";
    // Tiers on one model have one price, and only their thinking tells which is cheaper.
    const isShared = firsts.some((other) => other.tier !== tier && nameModel(other.model) === nameModel(model));
    const effort = isShared && thinkingLevel ? `; thinking ${thinkingLevel}` : "";
    return `${tier} (${TIER_USES[tier]}${price}${effort})`;
  });
  return `Always set the cheapest tier that fits: ${prices.join(", ")}. Unset, it is medium, or by the task's words ("fix": high, "find": low). Retry failed work one tier up.`;
}

/** Depends on the trunk's tools and the tiers alone, so that it stays cached. */
export function writeOrchestratorPrompt(tools: string[], tiers: Tiers): string {
  const has = (name: string): boolean => tools.includes(name);
  const kinds = findSpawnableKinds(tools);
  const own = [
    ["edit", "write"].some(has) && "make a small, certain edit yourself",
    has("bash") && "run a quick command yourself",
  ].filter(Boolean);
  const other = own.length > 0 ? "other " : "";
  const choice = describeTiers(tiers);
  // Models copy this call as it stands, so they choose a tier only if it has one.
  const handOff = JSON.stringify({ final: true, resume: "auto", tier: choice && "medium" });
  const part = JSON.stringify({ task: "Tickets 1, 4, 5", final: true, tier: choice && "medium" });
  const rules = [
    own.length > 0 &&
      `Where that is all it takes, ${own.join(", and ")}. Look only at the lines that it needs. Delegate what is uncertain or long.`,
    `Hand off ${other}work that one worker can do, at once, with no text and no look at the code: one spawn, ${handOff}.`,
    // Each worker pays for its own start and its own exploring, so a few with several parts each cost least.
    `But split 6+ tickets, or other large independent parts: in one response, one worker per 3 tickets (4 workers at most), related ones together. Workers get the request whole and know of each other, so only point: ${part}. Drop final if you must combine the reports.`,
    kinds.includes("read") &&
      kinds.length > 1 &&
      `Questions go to a read worker; ${other}changes, tests, git, processes and the network to one that writes.`,
    `Answer yourself only what you already know.${has("read") ? " `read` also lists a folder." : ""}`,
    has("task") && "Plan with `task` only for work in stages, and give each spawn its step.",
    choice ?? "All tiers are one model at one price: leave tier out.",
  ];
  return ["[ORCHESTRATOR MODE]\nYou plan and delegate; workers do the work.", ...rules.filter(Boolean)].join("\n- ");
}

/** Names no other tool, since some may be hidden behind the gateway. */
export function writeRefusal(tool: string, tools: string[]): string {
  const spawns = findSpawnableKinds(tools).map((kind) => SPAWN_TOOLS[kind]);
  return `The orchestrator has no ${tool}. Delegate with ${spawns.join(" or ")}.`;
}
