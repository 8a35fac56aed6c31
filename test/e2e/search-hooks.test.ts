import { chmodSync, existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");
const source = (count) => lines(count, (n) => `export function step${n}() { return widget(${n}); }`);
/** Its outline is a small part of it, so the read guard gains by a refusal. */
const wideSource = (count, words = 200) => source(count).replaceAll("\n", ` // ${"note ".repeat(words)}\n`);
const read = (path, options = {}) => call("read", { path, ...options });
const search = (path) => call("semble_search", { query: "step1", path });
const refused = ({ text, isError }) => isError && text.startsWith("Not read:");

const PHRASE = 'grep -r "retry failed upload" ./src';
const NOTHING = { text: expect.stringMatching(/^(\(no output\))?\s*Command exited with code 1$/), isError: true };
const files = {
  "src/upload.ts": "export function retryFailedUpload() {\n  return send();\n}\n",
  "src/upload.py": "def retry_failed_upload():\n    return send()\n",
  "src/widget.ts": "export function widget(n) {}\n",
  "src/deep/big.ts": source(3000),
  "lib/long.ts": wideSource(301),
  "lib/short.ts": wideSource(300),
};

/** Sets up plain pi with the search package alone. */
async function plainPi(host, steps, options = {}) {
  const pi = await setUp(host, { script: play({ trunk: steps }), extensions: [PACKAGES.search], files, ...options });
  Object.assign(pi.env, { PI_SEMBLE_ENGINE: "embedded", TMPDIR: join(pi.root, "tmp"), ...options.env });
  writeFiles(pi.env.TMPDIR, {});
  return pi;
}

/** Puts on the PATH a semble that notes its arguments, then sleeps if they hold "def", or else crashes. */
function installBrokenSemble(pi) {
  const program = `#!/bin/sh\nprintf '%s\\n' "$@" >> "$HOME/args"\ncase "$*" in *" def "*) exec sleep 600;; esac\nexit 3\n`;
  writeFiles(pi.root, { "bin/semble": program });
  chmodSync(join(pi.root, "bin/semble"), 0o755);
  pi.env.PATH = [join(pi.root, "bin"), pi.env.PATH].join(delimiter);
}

/** A gate that judges grep, and refuses any command that is not what the model wrote. */
const gate = (word) => `export default (pi) => pi.on("tool_call", ({ input: { command } }) =>
  !command.startsWith("grep ") || command.includes("${word}") ? { block: true, reason: "Denied " + command } : undefined);`;

describe.each(ANY_HOST)("the search hooks on the $name host", (host) => {
  test("smart differs from off only for a phrase with no match and for a flood", async () => {
    const exact = [
      ...["-c", "-o", "-l", "-q", "-h", "-v", "-n -C1"].map((flag) => `grep -r ${flag} widget lib`),
      'grep -rc "retry failed upload" src',
      'grep -rq "retry failed upload" src',
      'grep -rn "^def .*:$" src',
      'grep -r "return send" src',
      "grep -r retryUpload src",
      'grep -r "retry failed upload" missing',
      `${PHRASE} | cat`,
      `${PHRASE}; echo $?`,
      'grep -r "$(echo retry failed upload)" src',
    ];
    const changed = [PHRASE, `${PHRASE} --include=*.py`, "grep -rn widget src", "grep -r widget lib"];
    const steps = [...exact, ...changed].map(bash);
    const [smart, off] = [await plainPi(host, steps), await plainPi(host, steps, { env: { PI_SEMBLE_GREP: "off" } })];
    await smart.run("go");
    await off.run("go");

    const sorted = ({ text, isError }) => ({
      lines: text
        .replace(/Full output: .*/, "")
        .split("\n")
        .sort(),
      isError,
    });
    expect(smart.results().slice(0, exact.length).map(sorted)).toEqual(
      off.results().slice(0, exact.length).map(sorted),
    );
    expect(off.results()[exact.length]).toEqual(NOTHING);
    const [phrase, filtered, cut, whole] = smart.results().slice(exact.length);
    expect(phrase).toEqual({
      text: expect.stringMatching(/^\[No exact match.*\nsrc\/upload.ts:1-3\n/s),
      isError: false,
    });
    expect(filtered.text.match(/^\S+(?=:\d+-\d+$)/gm)).toEqual(["src/upload.py"]);
    expect(cut.text).toMatch(/3001 matching lines in 2 files.*\nsrc\/deep\/big.ts: 3000\nsrc\/widget.ts: 1\n/);
    expect(cut.text).toContain("Best matches:\nsrc/widget.ts:1:export function widget");
    expect(whole.text).toContain("601 matching lines in 2 files");
    const saved = ({ text }) => readFileSync(/Full output: (.*)\]/.exec(text)[1], "utf8").match(/\n/g).length;
    expect([cut, whole].map(saved)).toEqual([3001, 601]);
    expect(Math.max(cut.text.length, whole.text.length)).toBeLessThan(4000);
  });

  test("always answers from the engine, and gates loaded before and after it see the model's command", async () => {
    const commands = [
      "grep -r widget src/widget.ts",
      "grep -r upload src",
      "grep -r send src",
      "grep -rc def src/upload.py",
    ];
    const pi = await plainPi(host, commands.map(bash), { extensions: [], env: { PI_SEMBLE_GREP: "always" } });
    writeFiles(pi.root, { "before.ts": gate("upload src"), "after.ts": gate("send") });
    await pi.run("-e", "../before.ts", "-e", PACKAGES.search, "-e", "../after.ts", "go");

    const [answered, before, after, counted] = pi.results();
    expect(answered.text).toContain(`semble search "widget" "${pi.cwd}/src/widget.ts"\n\nsrc/widget.ts:1-1\n`);
    expect([before, after]).toEqual(commands.slice(1, 3).map((text) => ({ text: `Denied ${text}`, isError: true })));
    expect(counted.text).toMatch(/^(src\/upload.py:)?1\s*$/);
  });

  test("grep's result stands when semble crashes or sleeps, and its arguments arrive intact", async () => {
    const pattern = `-a "b" & c\\d 你好`;
    const env = { PI_SEMBLE_ENGINE: "cli", PI_SEMBLE_GREP: "always", PI_SEMBLE_TIMEOUT: "2" };
    const pi = await plainPi(host, [bash(`grep -rF -- '${pattern}' src`), bash("grep -r def src")], { env });
    installBrokenSemble(pi);
    await pi.run("go");

    expect(pi.results()).toEqual([NOTHING, { text: expect.stringMatching(/^src\/upload.py:def /), isError: false }]);
    expect(readFileSync(join(pi.env.HOME, "args"), "utf8")).toContain(`\n${pattern}\n${pi.cwd}/src\n`);
  });

  test("Esc ends the wait for a sleeping semble, and keeps grep's result", async () => {
    const pi = await plainPi(host, [bash("grep -r def src")], {
      env: { PI_SEMBLE_ENGINE: "cli", PI_SEMBLE_GREP: "always" },
    });
    installBrokenSemble(pi);
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "go" });
    await until(() => existsSync(join(pi.env.HOME, "args")));
    await rpc.send("abort");

    const end = await until(() => rpc.events.find(({ type }) => type === "tool_execution_end"));
    expect(end.result.content[0].text).toMatch(/^src\/upload.py:def /);
    expect(pi.requests()).toHaveLength(1);
    await rpc.quit();
  });

  test("the guard refuses only a whole read of long source that this prompt has not searched or named, if that pays", async () => {
    const prose = lines(400, (n) => `line ${n}`);
    const others = {
      "a.md": prose,
      "SKILL.md": prose,
      "a.json": prose,
      "a.log": prose,
      "a.svg": prose,
      "a.png": prose,
    };
    const big = read("src/deep/big.ts");
    const steps = [
      big,
      together(...[...Object.keys(others), "lib/short.ts"].map((path) => read(path))),
      together(read("lib/long.ts", { offset: 1 }), read("lib/long.ts", { limit: 5 })),
      read("missing.ts"),
      search("src"),
      together(big, read("./lib/long.ts")),
      bash("grep -r step301 lib"),
      read("lib/long.ts"),
      "End of the first prompt.",
      together(big, read("lib/long.ts"), read("lib/usual.ts")),
    ];
    const pi = await plainPi(host, steps, {
      files: {
        ...files,
        ...others,
        "src/deep/big.ts": wideSource(3000, 50),
        "lib/usual.ts": lines(680, (n) =>
          n % 10 === 1 ? `function step${n}() {` : n % 10 ? `  widget(${n}, "an ordinary line of code");` : "}",
        ),
      },
    });
    await pi.run("first", "Review long.ts.");

    const results = pi.requests().map((request) => request.results);
    expect(results[1][0].text).toMatch(/^Not read: 3000 lines.*semble_search.*\n1 step1\n.*\n3000 step3000$/s);
    expect([...results[2], ...results[3]].map(({ isError }) => isError)).toEqual(Array(9).fill(false));
    expect(results[4][0].text).toContain("ENOENT");
    expect([6, 8, 10].map((index) => results[index].map(refused))).toEqual([
      [false, true],
      [false],
      [true, false, false],
    ]);
  });

  test("the guard stands aside without the search tool, and the grep hook when bash is replaced", async () => {
    const remote = `import { createBashTool } from "@mariozechner/pi-coding-agent";
      export default (pi) => pi.registerTool(createBashTool(process.cwd()));`;
    const pi = await plainPi(host, [read("lib/long.ts"), bash(PHRASE)], { agent: { "extensions/remote.ts": remote } });
    await pi.run("--tools", "read,bash", "go");

    expect(pi.results()).toEqual([{ text: expect.stringContaining("step10"), isError: false }, NOTHING]);
    expect(JSON.stringify(pi.requests()[0].body.tools)).not.toContain("outline");
  });

  test("each worker has the hooks and its own tracker", async () => {
    const short = read("lib/short.ts");
    const script = play({
      trunk: [search("."), spawn("write", "Look"), spawn("write", "Look again"), short],
      w1: [short, search("lib"), short, bash(PHRASE)],
      w2: [short],
    });
    const env = { PI_SEMBLE_ENGINE: "embedded", PI_SEMBLE_LINE_THRESHOLD: "100" };
    const pi = await setUp(host, { script, files, env });
    await pi.run("go");

    expect(pi.results("w1").map(refused)).toEqual([true, false, false, false]);
    expect(pi.results("w1")[3].text).toContain("[No exact match");
    expect(pi.results("w2").map(refused)).toEqual([true]);
    expect(pi.results()[3]).toEqual({ text: expect.stringContaining("step10"), isError: false });
    expect(JSON.stringify(pi.requests("w1")[0])).toContain("may give only its outline");
  });
});
