// A task's project on disk, and its hidden test.
import { randomUUID } from "node:crypto";
import { execa } from "execa";
import { writeFiles } from "../../test/support/scratch.ts";
import type { Task } from "./tasks/task.ts";

const TEST_TIMEOUT_MS = 30_000;

export function writeProject(cwd: string, task: Task): void {
  writeFiles(cwd, { "package.json": '{ "type": "module" }\n', ...task.files });
}

/** The test goes in through stdin, so it is never in the project. Code that exits early does not pass. */
export async function passesTest(cwd: string, task: Task): Promise<boolean> {
  const proof = randomUUID();
  const input = `import assert from "node:assert/strict";\n${task.test}\nconsole.log("${proof}");`;
  const options = { cwd, input, extendEnv: false, reject: false, timeout: TEST_TIMEOUT_MS };
  const { stdout, failed } = await execa(process.execPath, ["--input-type=module"], options);
  return !failed && stdout.includes(proof);
}
