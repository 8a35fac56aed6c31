// A session on pallets/click (BSD-3-Clause). The code and the tests are click's own. The prompts are model-written.
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { readCommit } from "../project.ts";
import type { Check, Task } from "./task.ts";

export const CLICK = "click";
export const HOW_TO_GET_CLICK = "Run `git clone https://github.com/pallets/click`, and pass --click FOLDER.";

const BASE = "8929d392781c8113bc569f388c15c47b94f86581";

/** Each names the behaviour that its tests demand, since the model cannot see them. */
const PROMPTS = [
  "Where does the text for an argument in the usage line come from? Walk me through it, and leave the code alone.",
  "When a Choice argument is optional, the usage line doubles its brackets: [[a|b|c]]. It happens with nargs=-1 too, and with DateTime. I want a single pair. Please fix that and cover it with tests. `python -m pytest` runs them.",
  "put that in the changelog too",
  "Next, something unrelated. progressbar(range(20), show_pos=True, update_min_steps=7) finishes showing 14/20, whether I loop over it or call bar.update(1) myself. It has to finish at 20/20. Fix it, with a test and a changelog entry.",
  "click.style(fg=0) drops the colour, though 0 is a valid index. And nonsense such as fg=256, fg=True, fg='' or fg=(0, 0) gets through, or fails with a confusing error. Make 0 work, and raise ValueError('Unknown color ...') for any fg or bg that is invalid. The docs, tests and changelog need to follow.",
  "run all the tests except the stress ones, then commit",
];

/** The commits with click's own fixes, and the tests that came with them. */
const FIXES = [
  {
    commit: "762c97eef7c1b3779678992f26a553a2a8c80793",
    path: "tests/test_basic.py",
    name: "optional_metavar",
    count: 2,
  },
  {
    commit: "f316d5cb3aa89b57c14aee54da6ac9062ac5bec4",
    path: "tests/test_termui.py",
    name: "lands_on_final",
    count: 12,
  },
  {
    commit: "07c909f23f0f83b5ca137c167b9a134d66201f67",
    path: "tests/test_utils/test_style.py",
    name: "styling",
    count: 99,
  },
];

/** click treats warnings as errors, and pytest 9 warns of how its tests are written. */
const PYTEST = "pytest>=8,<9";

async function findPython(): Promise<string> {
  for (const name of ["python3", "python"]) {
    const { failed } = await execa(name, ["-c", "import sys; sys.exit(sys.version_info < (3, 10))"], { reject: false });
    if (!failed) return name;
  }
  throw new Error("The click session needs Python 3.10 or later on the PATH, as python3 or python.");
}

/** Returns the folder of its programs. */
export async function makeVenv(venv: string): Promise<string> {
  const python = await findPython();
  const bin = join(venv, process.platform === "win32" ? "Scripts" : "bin");
  try {
    await execa(python, ["-m", "venv", venv]);
    await execa(join(bin, "python"), ["-m", "pip", "install", "--quiet", PYTEST]);
  } catch (error) {
    throw new Error(`Could not make a venv with pytest for the click session.\n${(error as Error).message}`);
  }
  return bin;
}

/** Reads and installs all that the session needs, so that nothing is found missing after money is spent. */
export async function prepareClick(clone: string, venv: string): Promise<Task> {
  const files = await readCommit(clone, BASE);
  const checks: Check[] = [];
  for (const { commit, path, name, count } of FIXES) {
    checks.push({
      files: await readCommit(clone, commit, path),
      command: ["python", "-m", "pytest", "-q", "--color=no", path, "-k", name],
      // pytest also succeeds when the tests are skipped.
      proof: new RegExp(`\\b${count} passed\\b`),
    });
  }
  const bin = await makeVenv(venv);
  return {
    name: CLICK,
    prompts: PROMPTS,
    files,
    checks,
    source: clone,
    environment: (cwd, { PATH }) => ({
      PATH: [bin, PATH].join(delimiter),
      // The relative path comes first, so that a worker in a worktree tests its own code.
      PYTHONPATH: ["src", join(cwd, "src")].join(delimiter),
    }),
  };
}
