import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { isWithin, locate } from "../paths.ts";

const SEARCH_TOOLS = ["semble_search", "semble_find_related", "grep"];

/** The files and folders that one session has searched since the user's last prompt. */
export class SearchTracker {
  private readonly searched = new Set<string>();

  async record(path: string, cwd: string): Promise<void> {
    const target = await locate(path, cwd).catch(() => undefined);
    if (target) this.searched.add(target.path);
  }

  covers(realPath: string): boolean {
    return [...this.searched].some((searched) => isWithin(searched, realPath));
  }

  clear(): void {
    this.searched.clear();
  }
}

export function trackSearches(pi: ExtensionAPI): SearchTracker {
  const tracker = new SearchTracker();
  // Unlike before_agent_start, this also fires for a prompt that was queued during a run.
  pi.on("message_start", ({ message }) => {
    if (message.role === "user") tracker.clear();
  });
  pi.on("tool_result", async ({ toolName, input, isError }, { cwd }) => {
    if (SEARCH_TOOLS.includes(toolName) && !isError) await tracker.record(String(input.path ?? "."), cwd);
  });
  return tracker;
}
