import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["packages/*/test/**/*.test.ts", "test/**/*.test.ts"],
    // The longest runs wait for `BOTH_HOSTS=1 npm test`.
    exclude: [
      ...configDefaults.exclude,
      ...(process.env.BOTH_HOSTS ? [] : ["test/bench/live.test.ts", "test/e2e/protocols.test.ts"]),
    ],
    globalSetup: "test/support/build.ts",
    // Importing pi takes two seconds, which each file would pay again.
    isolate: false,
    unstubEnvs: true,
    // Most tests wait on a real pi. The limit only catches a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Tests also wait on timers and terminals, so one worker more than there are cores keeps them all busy.
    maxWorkers: availableParallelism() + 1,
  },
});
