// What the spawn tools tell a model. Each request pays for it, so it is short.

export const SPAWN_TEXT = {
  read: {
    description: `Run a worker that investigates and changes nothing. Calls in one response run in parallel. All arguments are optional:
task: default is the user's latest request, word for word. Name a worker (w1) to attach its report.
final: its report is your answer; you get a turn only if it has trouble.
resume: "auto" reuses the last worker if that is cheaper; "w1" goes on with w1.
tier: its model's strength.
mode: what it sees of this chat: fork (default) the text, fork_full tool results too, fresh nothing.
role: a preset, if any are listed.
background: the report comes later.
step: a plan step, whose status follows it.`,
    promptSnippet: "Delegate a question",
  },
  write: {
    description:
      'Run a worker that edits files and runs commands. Same arguments, and isolate: in a git clone, merged when done. Only worth it if builds or git commands would clash. check: the command X, if the user says "until X passes".',
    promptSnippet: "Delegate work",
  },
  full: { description: "Run a worker that has every tool.", promptSnippet: "Delegate anything" },
};

export const HAND_OFF_TEXT = {
  answered: (worker: string): string => `[${worker} answered the user]`,
  unseen: "[The user has not seen this report.]",
};

export const RESUME_TEXT = {
  running: (worker: string): string => `${worker} is still running. Wait for its report.`,
  unknown: (worker: string, known: string[]): string =>
    `There is no worker ${JSON.stringify(worker)}. ${known.length > 0 ? `The latest are: ${known.join(", ")}. ` : ""}For a new worker, leave resume out.`,
  fileGone: (worker: string, file: string): string =>
    `${worker}'s transcript was in ${file}, which this session was forked from, and that is gone. Spawn a new worker.`,
  notStored: (worker: string): string =>
    `${worker}'s transcript was not stored: it ran without the orchestrator, or a session file. Spawn a new worker.`,
  otherKind: (worker: string, tool: string): string => `${worker} keeps its kind. Resume it with ${tool}.`,
};

export const STEP_TEXT = {
  unknown: (reason: string): string => `${reason} No worker was started. Leave step out, or name a step of the plan.`,
  taken: (step: number, worker: string): string =>
    `${worker} is still on step ${step}. A second worker needs another step, or none.`,
};

export const ROLE_TEXT = {
  list: (roles: { name: string; description: string }[]): string =>
    [
      "Roles for workers (role):",
      ...roles.map(({ name, description }) => name + (description && `: ${description}`)),
    ].join("\n- "),
  unknown: (name: string, nearest?: string): string =>
    `There is no role ${JSON.stringify(name)}. ${nearest ? `The nearest is ${nearest}.` : "Leave role out."}`,
  kept: (worker: string): string => `${worker} keeps its role. Leave role out, or spawn a new worker.`,
  noModel: (model: string): string => `Fell back from its role's model, ${model}: none is usable.`,
};

export const BACKGROUND_TEXT = {
  twin: (worker: string): string =>
    `${worker} is already on this task, and its report will come by itself. A second worker needs another task.`,
  started: (worker: string): string => `${worker} runs in the background. Its report will come by itself: do not wait.`,
  heading: (worker: string): string => `# Report of ${worker}, from the background`,
  interrupted: "its session ended first",
  unknown: "Its steps, cost and changes are not known here.",
};
