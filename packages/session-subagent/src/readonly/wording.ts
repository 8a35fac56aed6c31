// What a read worker is told when a command is refused.

export const READ_ONLY_TEXT = {
  refusal: (why: string): string => `Read only: ${why}. Look another way, or report that it needs a write worker.`,
  wrapped: (why: string): string =>
    `Read only: an extension rewrote the command, which the user can prevent with excludeExtensions in subagent.json. Now ${why}.`,
  noSandbox: (why: string): string =>
    `Read only: readOnly requires a sandbox, and there is none: ${why}. Use your other tools, and put the command under Next Steps.`,
  sandboxed: (why: string): string =>
    `[Read-only sandbox: ${why}. Draw no conclusion from that; report that it needs a write worker.]`,
  hidesProcesses: "the sandbox hides other processes",
  hidesNetwork: "the sandbox has no network, not even to this machine's servers",
  hidesSockets: "the sandbox cannot reach local sockets",
  refusesWrites: "the sandbox can write only in $TMPDIR",
  foreignShell: "the shell tool is not pi's own bash",
  powershell: "PowerShell may run only git, rg, ls, cat or pwd, with plain words",
  notListed: (what: string): string => `\`${what}\` is not known to only read`,
  syntax: (kind: string): string => `${kind} syntax is not allowed`,
  notLiteral: (word: string): string => `${word} must be written out`,
  mayBeOption: (word: string): string => `${word} could be an option; start it with ./ or put it after --`,
  variable: (name: string): string => `setting ${name} could change what runs; use another, lower-case name`,
  script: (program: string): string => `this ${program} script is not known to only print`,
  tooLong: (limit: number): string => `the command is over ${limit} characters`,
  unparsed: "the command could not be parsed",
  xargsInput: "xargs's input",
};
