// What a worker is told, and what the trunk is told of it. Each request pays for it, so it is short.

export const SUB_AGENT_OUTPUT_GUIDELINES = `# You are a worker
Do only your task. Steps and tokens cost money: read just the lines you need, keep changes and tests small, and batch calls, which run in their order (an edit, then its test). Your last message is your report, and all that is passed on: a few plain lines, with paths. Never claim a check that you did not run. If you need a decision, stop and ask.
Unless it is for the user, use these ## headings, leaving out empty ones: Conclusion, Findings, Risks, Open Questions, Next Steps.`;

export const READ_AGENT_CONSTRAINTS = `# Read only
Use the shell only to look: ls, cat, grep, find, git log and the like. Never write, move, delete, install, redirect to a file or change git's state. Put any change under Next Steps.`;

/** What differs from round to round goes with the task, so that the system prompt stays cached. */
export const ROUND_TEXT = {
  forUser: "Your report goes to the user: answer briefly.",
  forTrunk: "This report is for the main session.",
  readOnly: "This task is read only: never edit, write, move, delete, install or change git's state.",
  mayWrite: "You may now change files.",
  notNow: (tool: string): string => `${tool} is not for this task. Say in your report what is needed.`,
};

export const COMPANY_TEXT = {
  heading: "# Other workers have these tasks, beside you. Leave those to them",
  elsewhere: "in another folder",
  more: (count: number): string => `- and ${count} more`,
  forReader: "Files may show their half-done work.",
  forWriter:
    "You share the folder. You may change the same files, with `edit`. Never revert, stash or commit their changes. Test runs may show their half-done work, so test your own part.",
};

export const BRIEF_TEXT = {
  recentWorkers: "# Recent workers",
  reportOf: (worker: string): string => `# Report of ${worker}`,
  noReport: "None: it is still running, or was interrupted.",
  undone: "The user has undone your changes to files.",
  undoneFor: (tasks: string[]): string => `The user has undone your changes to files for: ${tasks.join("; ")}`,
  wasUndone: " (since undone by the user)",
  role: (task: string, role?: { name: string; instructions: string }): string =>
    role?.instructions ? `# Your role: ${role.name}\n${role.instructions}\n\n${task}` : task,
  task: (worker: string, task: string): string => `# Task for ${worker}\n${task}`,
};

export const LIMIT_TEXT = {
  reportNow: (limit: string): string =>
    `You are near your ${limit}. Call no more tools. Report now, and say what is not done.`,
  notItsTool: "not one of its tools",
};

export const REPORT_TEXT = {
  unconnected: (names: string): string => `It ran without these, as MCP did not connect: ${names}`,
  cutToFit: "Its window could not hold all of the latest messages. It got the path of their full text.",
  noTools: (names: string): string => `Its role names tools that it did not get: ${names}`,
  afterFollowUp: "Then an extension asked for more, and it said:",
  shortened: (path: string): string =>
    `[Shortened. The user can read it whole; point to it, do not retype it: ${path}]`,
};
