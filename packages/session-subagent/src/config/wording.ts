// Every word that this package sends to a model. Each request pays for it, so it is short.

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
