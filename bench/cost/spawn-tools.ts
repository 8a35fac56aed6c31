// How to hand a task to a worker that may edit and run commands, and wait for it, with each product's own tool.
import type { Body } from "../../test/provider/types.ts";

type Arguments = Record<string, unknown>;

const SPAWN_TOOLS: Record<string, (task: string) => Arguments> = {
  spawn_write_sub_agent: (task) => ({ task }),
  // pi-subagents
  subagent: (task) => ({ agent: "worker", task, async: false }),
  // @tintinweb/pi-subagents
  Agent: (prompt) => ({ subagent_type: "general-purpose", description: "Do it", prompt, run_in_background: false }),
};

export function findSpawn(offered: string[]): ((task: string) => { name: string; args: Arguments }) | undefined {
  const name = offered.find((tool) => Object.hasOwn(SPAWN_TOOLS, tool));
  return name ? (task) => ({ name, args: SPAWN_TOOLS[name](task) }) : undefined;
}

/** The call that gives a worker the user's prompt and lets its answer end the run, where the tool can do that. */
export function findHandOff({ tools = [] }: Body, tier?: string): { name: string; args: Arguments } | undefined {
  const tool = tools.find(({ name }) => Object.hasOwn(SPAWN_TOOLS, name));
  const { properties = {} } = (tool?.input_schema ?? {}) as { properties?: object };
  return "final" in properties
    ? { name: tool.name, args: { final: true, resume: "auto", ...(tier && { tier }) } }
    : undefined;
}
