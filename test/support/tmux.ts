import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { until } from "./rpc.ts";
import type { Scratch } from "./scratch.ts";

export const hasTmux = !execaSync("tmux", ["-V"], { reject: false }).failed;

const MARK_FRAMES = new URL("mark-frames.mjs", import.meta.url).href;

/**
 * Runs pi in a real terminal: a tmux server of its own, which `close` ends.
 * Give the first prompt in `args`: pi draws its screen before it takes what is typed.
 */
export function openTerminal(pi: Scratch, columns: number, lines: number, args: string[]) {
  const options = { cwd: pi.cwd, env: { ...pi.env, COLORTERM: "truecolor" }, extendEnv: false, reject: false };
  const tmux = (...words: string[]) =>
    execaSync("tmux", ["-u", "-f", join(pi.root, "tmux.conf"), "-S", join(pi.root, "tmux"), ...words], options).stdout;
  writeFileSync(join(pi.root, "tmux.conf"), "set -g status off\nset -g extended-keys on\nset -g remain-on-exit on\n");
  const command = [pi.host.node, "--import", MARK_FRAMES, ...pi.command, ...args];
  tmux("new-session", "-d", "-x", String(columns), "-y", String(lines), ...command);
  const screen = (...flags: string[]): string => {
    // tmux reads nothing from pi between the two commands of one call, so the state is that of the captured screen.
    const captured = tmux("display-message", "-p", "#{?pane_dead,,#{pane_path}}", ";", "capture-pane", "-p", ...flags);
    const [state, ...rows] = captured.split("\n");
    return state === "drawing" ? screen(...flags) : rows.join("\n");
  };
  return {
    /** Always a whole frame. With "-e", it has the colours. */
    screen,
    press: (...keys: string[]) => tmux("send-keys", ...keys),
    type: (text: string) => tmux("send-keys", "-l", text),
    enter: (text: string) => tmux("send-keys", "-l", text, ";", "send-keys", "Enter"),
    /** Returns the first screen that matches. */
    shows: (pattern: RegExp) =>
      until(() => [screen()].find((text) => pattern.test(text))).catch(() => {
        throw new Error(`Gave up waiting for ${pattern} on:\n${screen()}`);
      }),
    close() {
      // Left to shut down by itself, pi would still be writing when its scratch folder is removed.
      const pid = Number(tmux("display-message", "-p", "#{?pane_dead,,#{pane_pid}}"));
      if (pid > 0) process.kill(pid, "SIGKILL");
      tmux("kill-server");
    },
  };
}
