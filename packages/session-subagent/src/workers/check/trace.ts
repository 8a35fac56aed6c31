// Has bash note the exit status of every stage of every pipeline, beside the command and without changing it.

import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { BashOperations } from "@mariozechner/pi-coding-agent";

/** What bash knew just before it ran a simple command, or as it ended. */
export interface Note {
  /** The exit status of each stage of the pipeline that ended before this note. */
  statuses: number[];
  /** The command that bash was about to run, as bash prints it. Empty in the note that it takes as it exits. */
  command: string;
  folder: string;
  /** When the note was taken, by the clock that dates files. */
  at: number;
}

/** A long loop is followed for this many commands. After that, only the last status is known. */
export const MAX_NOTES = 2000;

/**
 * bash reads the file that BASH_ENV names before its command, so the command's text and line numbers stay as they are.
 * Each note is a file of its own, whose time tells which stage changed a file. `"$_"` comes last so that `$_` is kept,
 * and stderr is shut so that `set -x` shows none of this.
 * In bash 3 a trap overwrites PIPESTATUS, so a command that reads that variable is not traced there.
 */
const HOOK = `__pi_folder=$PI_TRACE_FOLDER __pi_count=0
if [ -n "$PI_TRACE_BASH_ENV" ]; then BASH_ENV=$PI_TRACE_BASH_ENV; else unset BASH_ENV; fi
unset PI_TRACE_FOLDER PI_TRACE_BASH_ENV
eval "__pi_users=\\"\${BASH_ENV-}\\""; [ -r "$__pi_users" ] && . "$__pi_users"
case "\${BASH_VERSINFO[0]} \${BASH_EXECUTION_STRING-}" in 3\\ *PIPESTATUS*) return 0;; esac
__pi_note() {
  [ $((__pi_count += 1)) -gt ${MAX_NOTES} ] || builtin printf '%s\\0' "$1" "$2" "\${PWD-}" >| "$__pi_folder/$__pi_count" || :
}
trap '{ __pi_note "\${PIPESTATUS[*]-}" "" "$_"; } 2>/dev/null' EXIT
trap '{ __pi_note "\${PIPESTATUS[*]-}" "$BASH_COMMAND" "$_"; } 2>/dev/null' DEBUG
`;

function readNotes(folder: string): Note[] {
  const notes: Note[] = [];
  for (let file = join(folder, "1"); existsSync(file); file = join(folder, String(notes.length + 1))) {
    const [statuses = "", command = "", cwd = ""] = readFileSync(file, "utf8").split("\0");
    notes.push({ statuses: statuses.split(" ").map(Number), command, folder: cwd, at: statSync(file).mtimeMs });
  }
  // The EXIT trap is a command too, so the DEBUG trap runs once more before it, with the text of some earlier command.
  // Only that note has the last statuses in bash 3, where running a trap overwrites them.
  const [extra, last] = notes.slice(-2);
  if (extra && last?.command === "") notes.splice(-2, 2, { ...last, statuses: extra.statuses });
  return notes;
}

/** Runs commands as `operations` does, and gives each one's notes to `onNotes`. bash must be able to write in `scratch`. */
export function traced(operations: BashOperations, scratch: string, onNotes: (notes: Note[]) => void): BashOperations {
  return {
    async exec(command, cwd, options) {
      const folder = mkdtempSync(join(scratch, "pi-trace-"));
      try {
        writeFileSync(join(folder, "hook"), HOOK);
        // bash expands the value of BASH_ENV, so the folder's name must not stand in it.
        const own = {
          BASH_ENV: "$PI_TRACE_FOLDER/hook",
          PI_TRACE_FOLDER: folder,
          PI_TRACE_BASH_ENV: options.env?.BASH_ENV ?? "",
        };
        return await operations.exec(command, cwd, { ...options, env: { ...options.env, ...own } });
      } finally {
        onNotes(readNotes(folder));
        rmSync(folder, { recursive: true, force: true });
      }
    },
  };
}
