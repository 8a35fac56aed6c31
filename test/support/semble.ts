import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { ROOT } from "./hosts.ts";

const INSTALL = join(ROOT, ".cache/semble");
const TEST_MODEL = join(INSTALL, "model");
const path = process.env.PATH ?? "";
const program = process.platform === "win32" ? "semble.exe" : "semble";

const bin = [join(INSTALL, "bin"), ...path.split(delimiter)].find((dir) => existsSync(join(dir, program)));
const model = existsSync(TEST_MODEL) ? TEST_MODEL : process.env.SEMBLE_MODEL_NAME;

/** What a scratch pi needs to run the real semble. With no test model, it uses the one that semble has downloaded. */
export const SEMBLE_ENV: Record<string, string> = {
  PATH: bin ? [bin, path].join(delimiter) : path,
  HF_HUB_OFFLINE: "1",
  HF_HOME: process.env.HF_HOME ?? join(homedir(), ".cache/huggingface"),
  ...(model ? { SEMBLE_MODEL_NAME: model } : {}),
};

const hasModel = model || existsSync(join(SEMBLE_ENV.HF_HOME, "hub/models--minishlab--potion-code-16M-v2"));

/** Skips the test, and says so, unless semble can run. Pass the test's context. */
export function needSemble({ task, skip }): void {
  if (bin && hasModel) return;
  const cause = bin ? "semble has no model yet" : "semble is not in .cache/semble or on the PATH";
  const reason = `${cause}. Run .ci/install-semble.`;
  // Written past the reporter, which only counts skipped tests.
  process.stderr.write(`Skipped "${task.fullTestName}": ${reason}\n`);
  skip(reason);
}
