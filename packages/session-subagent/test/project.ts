// A git project and an agent folder for one test, with workers that act on it.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execaSync } from "execa";
import { onTestFinished, vi } from "vitest";
import { Tracker } from "../src/files/tracking.ts";
import { carryOutUndo, planReversal, reversed } from "../src/files/undo/reversal.ts";

export const COMMIT = "git add -A && git -c user.name=t -c user.email=t@example.invalid commit -qm x";
const LIST = "find . -name .git -prune -o";
const STATE = `(${LIST} -print; ${LIST} -type f -exec cksum {} +; ${LIST} ! -type l -printf '%m %p\\n'; ${LIST} -type l -printf '%l %p\\n') | sort`;

export function project(setup, folder = "") {
  const top = realpathSync(mkdtempSync(join(tmpdir(), "pi-changes-")));
  const [root, agentDir] = [join(top, "project"), join(top, "agent")];
  vi.stubEnv("GIT_CONFIG_GLOBAL", "/dev/null");
  vi.stubEnv("PI_CODING_AGENT_DIR", agentDir);
  onTestFinished(() => rmSync(top, { recursive: true }));
  mkdirSync(root);
  const sh = (command, cwd = root) => execaSync("sh", ["-c", command], { cwd }).stdout;
  sh(setup);

  const cwd = join(root, folder);
  const tracker = new Tracker(cwd);
  const timeline = tracker.home;
  const hire = (worker, parent?) => ({ start: { worker }, parent, cwd, activity: { files: [], notes: [] } });
  /** One call: a command or, with `file`, an edit. */
  async function run(author, command, file?) {
    const call = { author, file: file && join(root, file) };
    await timeline.begin(call);
    await (typeof command === "string" ? sh(command) : command());
    await timeline.end(call);
  }
  const w1 = hire("w1");
  async function undo() {
    const { changes, since } = w1.activity.fileLog;
    const reversal = await planReversal(cwd, reversed(changes), () => false);
    return { ...(await carryOutUndo(reversal, "undo-w1", since)), left: Object.fromEntries(reversal.left) };
  }
  return { top, root, tracker, agentDir, sh, hire, run, w1, undo, state: () => sh(`${STATE}; cksum .git/index || :`) };
}
