// What a model is told of files and worktrees.

export const FILE_TEXT = {
  unsure: (others: string[], files: string): string => `Maybe by ${others.join(" or ")}, running at once: ${files}`,
  gap: (reason: string): string => `The list of changed files may be incomplete: ${reason}`,
  keptIn: (folder: string): string => `The files as they were just before are in ${folder}`,
};

export const ISOLATION_TEXT = {
  notice: (root: string, folder: string): string =>
    `# Isolated\nYou work in your own git worktree, ${folder}, a copy of ${root}. Use it in every path and command; your changes are applied when you end. Ignored files (dependencies, .env) and submodules are not in it: install or copy what you need. git neither shows nor commits the user's uncommitted changes.`,
  resolve: (files: string): string => `Your earlier work conflicts with the user's. Resolve the markers in: ${files}`,
  movedOut: (cwd: string): string => `The worktree that you were in is no longer yours. You now work in ${cwd}.`,
  needsGit: "isolate needs a folder that git tracks. Spawn a new worker without it",
  pinned: (variable: string): string => `isolate cannot work while ${variable} is set. Spawn a new worker without it`,
  conflict: (files: string): string => `conflict in ${files}`,
  held: (file: string, holder: string): string => `${holder} holds ${file} until it ends`,
  inner: (path: string): string => `it changed ${path}, which is a repository of its own`,
  badName: "the name is not UTF-8",
  tooLarge: "too large to move",
  mergeYourself: (path: string, branch: string): string =>
    `its earlier work on ${path} cannot be carried over. It is on git branch ${branch}`,
  commits: (branches: string): string => `Its commits are on git branch ${branches}`,
  leftovers: (paths: string, folder: string): string => `Ignored files that it made (${paths}) are in ${folder}`,
  broken: "its folder is no longer a git worktree",
  leftOver: (folder: string): string => `${folder} is left from an earlier round, and is not whole. Spawn a new worker`,
  onBranch: (branch: string, worker: string): string =>
    `Nothing was applied. The work is on git branch ${branch}: resume ${worker} to finish and apply it, or \`git cherry-pick -n ${branch}\`.`,
  offBranch: (files: string, folder: string): string =>
    `Its versions of the user's untracked files (${files}) are not on that branch, but in ${folder}`,
  inFolder: (folder: string): string => `Nothing was applied. The work is in ${folder}.`,
  notRemoved: (folder: string, cause: string): string => `Its worktree stays in ${folder}: ${cause}`,
};
