import { homedir } from "node:os";
import { join } from "node:path";
import { runProgram } from "./programs.ts";

/**
 * The user's own git ignore file, as gitignore(5) finds it for a folder. Without git, it is the default one. A relative
 * path starts at the repository's root.
 */
export async function findGlobalIgnoreFile(cwd: string): Promise<string> {
  const args = ["-C", cwd, "config", "--path", "--get", "core.excludesFile"];
  const { failed, stdout } = await runProgram("git", args);
  return failed ? join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git/ignore") : stdout;
}
