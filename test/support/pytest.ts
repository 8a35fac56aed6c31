import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { ROOT } from "./hosts.ts";

const BIN = join(ROOT, ".cache/pytest/bin");

/** What a scratch pi needs to run the real pytest. */
export const PYTEST_ENV = { PATH: [BIN, process.env.PATH].join(delimiter) };

/** Skips the test, and says so, unless pytest is installed. Pass the test's context. */
export function needPytest({ task, skip }): void {
  if (existsSync(join(BIN, "pytest"))) return;
  const reason = "pytest is not in .cache/pytest. Run .ci/install-pytest.";
  // Written past the reporter, which only counts skipped tests.
  process.stderr.write(`Skipped "${task.fullTestName}": ${reason}\n`);
  skip(reason);
}
