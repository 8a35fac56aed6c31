// A rough reading of a shell command, for notices and cost estimates. Nothing is enforced with it.

/**
 * Not the list in workers/check/programs.ts, which answers another question: whether a non-zero status is a failure.
 * `ps` is on that list and must not be on this one, since a sandbox changes what it prints.
 */
const VIEWER =
  /^(cd|cat|head|tail|less|sed|awk|grep|rg|ls|find|echo|printf|wc|nl|sort|uniq|cut|diff|git|gh|which|true|pip3?)$/;

/**
 * The parts of a command that do more than show text. Text that is only shown proves nothing: it may be an old run's
 * log.
 */
export function runningParts(command: string): string[] {
  return command
    .replace(/<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\1$/gms, "$2")
    .replace(/'[^']*'|"[^"]*"/g, (quoted) => quoted.replace(/[|;&\n]/g, " "))
    .replace(/\d?>&\d/g, "")
    .split(/[|;&\n]+/)
    .map((part) => part.trim())
    .filter((part) => part && !VIEWER.test(part.split(/\s/, 1)[0] ?? ""));
}
