// Follows a round's test runs and builds, and whether it changed code after them.
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { FileChange } from "../branch/format.ts";
import { lineage } from "../changes/tracking.ts";
import { readChecks } from "../changes/verdicts.ts";
import { SHELLS } from "../host/tools.ts";
import { textOf } from "../text/content.ts";
import { runningParts } from "../text/shell.ts";
import type { Round } from "./round.ts";

const PROSE =
  /(?<!CMakeLists|requirements[\w-]*)\.(md|mdx|rst|txt|adoc|png|jpe?g|gif|svg)$|(^|[\\/])(README|CHANGE(LOG|S)|LICENSE|NEWS|\.gitignore)$/i;

export function watchChecks(pi: ExtensionAPI, round: Round): void {
  const { activity } = round;
  /** The command that wrote each file. To show that file is to show the command's output. */
  const logs = new Map<string, string>();
  pi.on("tool_result", ({ toolName, input, content, isError }) => {
    if (!SHELLS.includes(toolName) && toolName !== "read") return;
    const before = activity.checks ?? [];
    const command = toolName === "read" ? `cat ${JSON.stringify(input.path)}` : String(input.command);
    const parts = runningParts(command);
    const logged = parts.length === 0 ? [...logs].find(([file]) => command.includes(file))?.[1] : undefined;
    const checks = readChecks(before, logged ?? command, textOf(content), isError);
    const news = logged ? [] : checks.filter((check) => !before.includes(check));
    // A newer run outdates them.
    if (news.length > 0) logs.clear();
    for (const [, file = ""] of parts.join("\n").matchAll(/(?:>|\btee) *([\w./-]{3,})/g))
      if (file !== "/dev/null") logs.set(file, command);
    if (checks === before) return;
    for (const one of lineage(round)) one.activity.checks = checks;
    if (news.some(({ kind }) => kind === "test")) round.tested = "now";
  });
  // By then the run's own changes are in the log.
  pi.on("tool_call", () => {
    if (round.tested === "now") round.tested = activity.fileLog?.changes ?? [];
  });
}

/** Whether the round changed code after its last test run. */
export function isUntested({ tested, activity }: Round): boolean {
  if (!Array.isArray(tested)) return false;
  const versions = (changes: FileChange[]): Map<string, string | undefined> =>
    new Map(
      changes.flatMap(({ path, after, isIgnored }) =>
        isIgnored || PROSE.test(path) ? [] : [[path, after?.hash ?? after?.stamp ?? "gone"]],
      ),
    );
  const then = versions(tested);
  return [...versions(activity.fileLog?.changes ?? [])].some(([path, version]) => then.get(path) !== version);
}
