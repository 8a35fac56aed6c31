import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { HOSTS } from "../support/hosts.ts";
import { continueInPlainPi, runMainJob } from "./jobs.ts";
import { CLONE, createUser, GIT_URL } from "./user.ts";

describe.each(HOSTS)("the repository on the $name host", (host) => {
  test.each([
    ["git URL", GIT_URL],
    ["clone's path", CLONE],
  ])("installs by its %s, runs the main job, and is removed", async (_way, source) => {
    const pi = await createUser(host);
    await pi.manage("install", source);
    await pi.manage("update", source);
    await runMainJob(pi);
    await pi.manage("remove", source);
    await continueInPlainPi(pi);
  });
});

test("a clone made as on Windows keeps its line endings", () => {
  expect(readFileSync(join(CLONE, "demo/sample/src/discounts.js"), "utf8")).not.toContain("\r");
});
