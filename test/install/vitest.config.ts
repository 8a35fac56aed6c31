import { defineConfig } from "vitest/config";

// These need the network and take minutes, so `npm test` leaves them out.
export default defineConfig({
  test: {
    include: ["test/install/*.install.ts"],
    globalSetup: "test/install/publish.ts",
    reporters: "verbose",
    testTimeout: 600_000,
    maxWorkers: "100%",
  },
});
