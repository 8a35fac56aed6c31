// What a model is told of files and isolation.

export const FILE_TEXT = {
  unsure: (others: string[], files: string): string => `Maybe by ${others.join(" or ")}, running at once: ${files}`,
  gap: (reason: string): string => `The list of changed files may be incomplete: ${reason}`,
  keptIn: (folder: string): string => `The files as they were just before are in ${folder}`,
};

const quote = (path: string): string => (/^[\w/.-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`);

/** Unlike a cherry-pick, it works on files with uncommitted changes. What no longer fits goes to `.rej` files. */
const applyCommand = (root: string, patch: string): string =>
  `\`git -C ${quote(root)} apply --reject --whitespace=nowarn ${quote(patch)}\``;

export const ISOLATION_TEXT = {
  notice: (root: string, folder: string): string =>
    `# Isolated\nYou work in your own git clone, ${folder}, a copy of ${root}. Use it in every path and command; your changes are applied when you end. Ignored files (dependencies, .env) and submodules are not in it: install or copy what you need. It has no remote. The user's uncommitted changes, if any, are its last commit: do not amend that.`,
  resolve: (files: string): string => `Your earlier work conflicts with the user's. Resolve the markers in: ${files}`,
  movedOut: (cwd: string): string => `The worktree that you were in is no longer yours. You now work in ${cwd}.`,
  needsGit: "isolate needs a folder that git tracks. Spawn a new worker without it",
  pinned: (variable: string): string => `isolate cannot work while ${variable} is set. Spawn a new worker without it`,
  conflict: (files: string): string => `conflict in ${files}`,
  inner: (path: string): string => `it changed ${path}, which is a repository of its own`,
  badName: "the name is not UTF-8",
  tooLarge: "too large to move",
  mergeYourself: (path: string): string =>
    `its earlier work on ${path} cannot be carried over. Its last report says where that is`,
  commits: (branches: string): string => `Its commits are on git branch ${branches}`,
  leftovers: (paths: string, folder: string): string => `Ignored files that it made (${paths}) are in ${folder}`,
  broken: "its folder is no longer a git repository",
  leftOver: (folder: string): string => `${folder} is left from an earlier round, and is not whole. Spawn a new worker`,
  unapplied: (branch: string | undefined, files: string, worker: string, root: string, patch: string): string =>
    `Nothing was applied. The work is ${branch ? `on git branch ${branch}, and ` : ""}in ${files}: resume ${worker} to finish and apply it, or ${applyCommand(root, patch)}`,
  repository: (folder: string, areHeld: boolean): string =>
    `${areHeld ? "Some of its commits could not go on a branch without the user's uncommitted work. " : ""}Its repository is kept: \`git --git-dir ${quote(folder)} log --all --reflog\``,
  aside: (kind: "branch" | "stash", root: string, patch: string): string =>
    `It left a ${kind} that was not applied. To apply it: ${applyCommand(root, patch)}`,
  inFolder: (folder: string): string => `Nothing was applied. The work is in ${folder}.`,
  notRemoved: (folder: string, cause: string): string => `Its clone stays in ${folder}: ${cause}`,
};
