// How to hand a task to a worker that may edit and run commands, and wait for it, with each product's own tool.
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
