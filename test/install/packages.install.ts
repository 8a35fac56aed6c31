import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { bash, spawn } from "../provider/script.ts";
import { HOSTS, OLD, PACKAGES } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { continueInPlainPi, PLAIN_TOOLS, runMainJob, SEARCH, succeeded, useLazyParts } from "./jobs.ts";
import { CLONE, createUser, NAMES } from "./user.ts";

const SOURCES = Object.values(NAMES).map((name) => `npm:${name}`);

describe.each(HOSTS)("the packed packages on the $name host", (host) => {
  test("install from a registry, run the main job and every late part, and are removed", async () => {
    const pi = await createUser(host);
    for (const source of SOURCES) await pi.manage("install", source);
    await runMainJob(pi);
    await useLazyParts(pi);
    for (const source of SOURCES) await pi.manage("remove", source);
    await continueInPlainPi(pi);
  });

  async function runAlone(name: string, sessions) {
    const pi = await createUser(host);
    await pi.manage("install", `npm:${name}`);
    pi.willSay(sessions);
    const { stdout, stderr } = await pi.run("Go.");
    expect(stdout, stderr).toBe("Done.");
    expect(pi.requests()[0].tools).toEqual(expect.arrayContaining(PLAIN_TOOLS));
    return { pi, stderr };
  }

  test("search works alone", async () => {
    const { pi, stderr } = await runAlone(NAMES.search, { trunk: [SEARCH] });
    expect([pi.results(), stderr]).toEqual([[succeeded("src/discounts.js:")], ""]);
  });

  test("sub-agents work alone", async () => {
    const sessions = { trunk: [spawn("write", "Make it.")], w1: [bash("echo it > made")] };
    const { pi, stderr } = await runAlone(NAMES.subagent, sessions);
    expect([pi.results(), stderr]).toEqual([[succeeded("Changed: made")], ""]);
  });

  test("the orchestrator alone says what it lacks", async () => {
    const { stderr } = await runAlone(NAMES.orchestrator, {});
    expect(stderr).toContain(NAMES.subagent);
  });
});

test("each tarball has its README, licence, keyword and working types", async () => {
  const { cwd } = await createUser(OLD);
  for (const [key, name] of Object.entries(NAMES)) {
    const folder = join(cwd, "node_modules", name);
    const read = (path: string) => readFileSync(join(folder, path), "utf8");
    mkdirSync(folder, { recursive: true });
    const input = readFileSync(join(CLONE, "packages", basename(PACKAGES[key]), "packed.tgz"));
    await execa("tar", ["-xzf", "-", "--strip-components=1"], { cwd: folder, input });
    expect(JSON.parse(read("package.json")).keywords).toContain("pi-package");
    expect(read("LICENSE")).toBe(readFileSync(join(CLONE, "LICENSE"), "utf8"));
    expect(read("README.md")).toContain(`# ${name}\n`);
    expect(read("README.md")).not.toMatch(/\]\((?!https:)/);
    // A static import anywhere in a package would load these at every start of pi.
    expect(read("dist/index.js").match(/from "(execa|gpt-tokenizer).*/g)).toBeNull();
    if (key === "subagent")
      expect(JSON.parse(read("schemas/subagent.schema.json"))).toHaveProperty("properties.limits");
    writeFiles(cwd, {
      [`${key}.ts`]: `import type { ExtensionFactory } from "@mariozechner/pi-coding-agent";
        import extension from "${name}";
        export const factory: ExtensionFactory = extension;
        // @ts-expect-error It takes pi's API, not just anything.
        extension(1);`,
    });
  }
  mkdirSync(join(cwd, "node_modules/@mariozechner"));
  symlinkSync(OLD.dir, join(cwd, "node_modules/@mariozechner/pi-coding-agent"), "junction");
  const files = Object.keys(NAMES).map((key) => `${key}.ts`);
  const tsc = [join(CLONE, "node_modules/typescript/bin/tsc"), "--noEmit", "--strict", "--skipLibCheck"];
  await execa(process.execPath, [...tsc, "--module", "nodenext", ...files], { cwd });
});
