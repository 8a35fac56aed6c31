import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { DAY, demoScript } from "../../demo/script.ts";
import { call, play, spawn } from "../provider/script.ts";
import { ANY_HOST, BUNDLES, HOSTS, PACKAGES, ROOT } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

/** Runs `npm start` from the scratch project, with its home folder. */
function npmStart(pi, args, env = {}) {
  return execa("npm", ["start", "--silent", "--prefix", ROOT, "--", ...args], {
    cwd: pi.cwd,
    env: { ...pi.env, PI_HOST: pi.host.name, npm_config_update_notifier: "false", ...env },
    extendEnv: false,
    stdin: "ignore",
    reject: false,
  });
}

function expectAllThreeExtensions({ tools, system }) {
  expect(tools).toEqual(expect.arrayContaining(["semble_search", "spawn_read_sub_agent"]));
  expect(system).toContain("[ORCHESTRATOR MODE]");
}

describe("the demo's script", () => {
  const request = (content, results = []) => ({ body: { messages: [{ role: "user", content }] }, results });

  test("knows every line that the guide has the reader type", () => {
    const guide = readFileSync(join(ROOT, "docs/guide.md"), "utf8");
    const typed = [...guide.matchAll(/^```text\n(\S.*)\n```/gm)].map(([, line]) => line);
    // The reader approves the plan in a menu.
    expect(typed).toEqual(DAY.filter((line) => line !== "/plan go"));
  });

  test("admits that it has no answer to another prompt, and stops where a result belies its words", () => {
    const script = demoScript();
    expect(script(request("Hello")).text).toContain("I am only a script");
    expect(script(request("I approve that plan")).calls).toHaveLength(2);
    expect(() => script(request([], [{ text: "Check failed: npm test" }]))).toThrow(/expected "Check passed"/);
  });
});

describe.each(ANY_HOST)("the checkout on the $name host", (host) => {
  test("with no credentials, npm start plays the demo and leaves nothing behind", async () => {
    const pi = await setUp(host, { script: play({}), agent: { "models.json": { providers: {} } } });
    const TMPDIR = join(pi.root, "tmp");
    writeFiles(TMPDIR, {});
    // Where pi keeps compiled extensions. Without it, the demo takes three times as long.
    mkdirSync(join(tmpdir(), "jiti"), { recursive: true });
    symlinkSync(join(tmpdir(), "jiti"), join(TMPDIR, "jiti"));

    const { stdout, stderr, exitCode } = await npmStart(pi, [], { TMPDIR });

    expect(exitCode, stderr).toBe(0);
    expect(stdout).toContain("a scripted model drives the real pi");
    const [, before, steps, printed, after] = stdout.split(/^(?:Tests before|The user types|pi prints|Tests after)/m);
    expect(before).toContain("FAIL  ten mugs get 10% off");
    expect(steps).toMatch(
      /1\. Coupons.*Step 1.*Step 2.*the check passes.*w4 \(cheap\).*w5 \(standard\).*w6 \(strong\)/s,
    );
    expect(printed).toMatch(/w5 took over.*Undid "Rename takeOff.*plain pi: about/s);
    expect(after).toMatch(/pass {2}ten mugs get 10% off.*\/login/s);
    expect(after).toContain("pass  TEA10 takes 10% off");
    expect(after).not.toContain("FAIL");
    expect(stdout).not.toMatch(/trunk|toll/);
    expect(readdirSync(pi.cwd)).toEqual([]);
    expect(readdirSync(TMPDIR).filter((name) => name.startsWith("pi-scratch"))).toEqual([]);
    expect(existsSync(join(pi.agentDir, "sessions"))).toBe(false);
  });

  test("with credentials, npm start opens pi in the user's folder and passes its arguments on", async () => {
    const script = play({ trunk: [call("read", { path: "note.txt" }), "Hello."] });
    const pi = await setUp(host, { script, files: { "note.txt": "in the user's folder" } });
    const prompt = `say "hi" & $HOME 你好`;

    const { stdout, stderr, exitCode } = await npmStart(pi, ["-p", prompt]);

    expect({ stdout, stderr, exitCode }).toEqual({ stdout: "Hello.", stderr: "", exitCode: 0 });
    expect(pi.requests()[0].text).toContain(prompt);
    expect(pi.results()[0].text).toContain("in the user's folder");
    expectAllThreeExtensions(pi.requests()[0]);
  });

  test("each package's folder loads as an installed pi package", async () => {
    const pi = await setUp(host, { script: play({}), extensions: [], settings: { packages: Object.values(PACKAGES) } });

    expect(await pi.run("hi")).toMatchObject({ stdout: "Done.", stderr: "", exitCode: 0 });
    expectAllThreeExtensions(pi.requests()[0]);
  });
});

// Most other tests load only one of the two.
describe.each([
  ["the source", ROOT],
  ["the published bundles", BUNDLES],
])("%s", (_name, product) => {
  test.each(HOSTS)("a worker runs on the $name host", async (host) => {
    const pi = await setUp(host, {
      script: play({ trunk: [spawn("read", "Read the log")], w1: [call("git_read", { action: "log" })] }),
      extensions: [product],
      git: true,
    });

    expect(await pi.run("hi")).toMatchObject({ stdout: "Done.", stderr: "", exitCode: 0 });
    expectAllThreeExtensions(pi.requests()[0]);
    expect(pi.results("w1")).toEqual([{ text: expect.stringContaining("Start"), isError: false }]);
  });
});
