// What a model is told of these tools. Each request pays for it, so it is short.

export const TOOL_TEXT = {
  git_read: {
    description: "Read git state. show takes a commit, plus path for a file as it was then.",
    promptSnippet: "Read git",
  },
  diff: {
    description:
      "Diff the work tree (or the index, if staged) against from (default HEAD); or from..to, two revisions or files.",
    promptSnippet: "Compare versions",
  },
  scratchpad: { description: "Notes shared by the session and its workers.", promptSnippet: "Shared notes" },
  task: {
    description: "The shared plan. plan takes steps; update takes step (from 1) and status.",
    promptSnippet: "Track the plan",
  },
};

const SEARCH_TOOLS = "Find more tools by keywords: service, action, object.";

export const GATEWAY_TEXT = {
  search_tools: { description: SEARCH_TOOLS, promptSnippet: "Find more tools" },
  describe_tools: { description: "Get tools' schemas and rules, before use.", promptSnippet: "Get their schemas" },
  execute_tool: { description: "Run a found tool, with its arguments in params.", promptSnippet: "Run one" },
  searchAmong: (kinds: string): string => `${SEARCH_TOOLS} Kinds: ${kinds}`,
  searchOn: "[If none fits, try other words, or an empty query for all ids.]",
  none: "None.",
  notObject: "params must be a JSON object.",
  direct: (id: string): string => `Call ${id} directly.`,
  unknown: (id: string, near: string[]): string =>
    `This session has no tool ${JSON.stringify(id)}.${near.length > 0 ? ` Nearest: ${near.join(", ")}` : ""}`,
};
