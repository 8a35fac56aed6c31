import { type Limits, SPAWN_TOOLS, type ToolList } from "../contract.ts";

/** They come from another package, which need not be installed. */
export const SEARCH_TOOLS = ["semble_search", "semble_find_related"];

export const DEFAULT_TOOLS_CONFIG: Readonly<Record<ToolList, readonly string[]>> = {
  common: ["read", "scratchpad", "task", "git_read", "diff", ...SEARCH_TOOLS],
  readExtra: ["bash"],
  writeExtra: ["bash", "edit", "write"],
  mainExtra: [SPAWN_TOOLS.read, SPAWN_TOOLS.write],
};

/** Long real prompts take 150 steps and an hour. */
export const DEFAULT_LIMITS: Limits = { steps: 400, dollars: 50, minutes: 180, parallel: 8, silence: 10 };
