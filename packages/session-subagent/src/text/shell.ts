// A rough reading of a shell command, for telling and counting. Nothing is enforced with it.

const VIEWER =
  /^(cd|cat|head|tail|less|sed|awk|grep|rg|ls|find|echo|printf|wc|nl|sort|uniq|cut|diff|git|gh|which|true|pip3?)$/;

/** The parts of a command that do more than show text, which may be an old run's log. */
export function runningParts(command: string): string[] {
  return command
    .replace(/<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\1$/gms, "$2")
    .replace(/'[^']*'|"[^"]*"/g, (quoted) => quoted.replace(/[|;&\n]/g, " "))
    .replace(/\d?>&\d/g, "")
    .split(/[|;&\n]+/)
    .map((part) => part.trim())
    .filter((part) => part && !VIEWER.test(part.split(/\s/, 1)[0] ?? ""));
}
