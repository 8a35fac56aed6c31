import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { NO_MATCH } from "../../packages/tool-semble/src/format.ts";
import { call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { NAME_CASES, NAMED_FILES } from "../support/names.ts";
import { startRpc } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const search = (query, options = {}) => call("semble_search", { query, ...options });
const related = (file_path, line) => call("semble_find_related", { file_path, line });
const answer = (text) => ({ isError: false, text });
const hit = (path) => answer(expect.stringContaining(`${path}:1-`));
const failure = (text) => ({ isError: true, text: expect.stringContaining(text) });

const AUTH = "def check_password(user, password):\n    return user.password == password";
const files = {
  ...NAMED_FILES,
  "src/auth.py": `\uFEFF${AUTH.replace("\n", "\r\n")}\r\n`,
  "src/login.py": "def login(user, secret):\n    return user.active\n",
  "src/-odd $name 中文.py": "# 发送问候消息\ndef greet():\n    pass\n",
  "docs/guide.md": "# Deploying\n\nCopy the build to the server.\n",
  ".gitignore": "generated/\n",
  "generated/api.py": "def walrus():\n    pass\n",
  "../other/tool.py": "def narwhal():\n    pass\n",
  "../large/a.py": "x = 1\n".repeat(100_000),
  "../large/b.py": "x = 1\n".repeat(100_000),
  "logo.png": Buffer.from([137, 80, 0, 0]),
};

/** Counts the reads of one source file, by anything in pi's process. */
const READ_COUNTER = `
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
const { readFileSync } = fs;
fs.readFileSync = (path, ...rest) => {
  if (String(path).endsWith("auth.py")) fs.appendFileSync("reads", "x");
  return readFileSync(path, ...rest);
};
syncBuiltinESMExports();
`;

describe.each(ANY_HOST)("the embedded engine on the $name host", (host) => {
  test("with no semble, it answers both tools and sees each change", async () => {
    const cases = [
      [search("check password"), answer(`src/auth.py:1-2\n1:${AUTH.replace("\n", "\n2:")}`)],
      ...NAME_CASES.map(([query, pattern, path]) => [search(query, { path }), answer(expect.stringMatching(pattern))]),
      [search("问候"), hit("src/-odd $name 中文.py")],
      [search("user", { path: "src/login.py" }), hit("src/login.py")],
      [search("deploying", { content: "docs" }), hit("docs/guide.md")],
      [search("deploying it"), answer(NO_MATCH)],
      [search("walrus", { path: "generated" }), hit("generated/api.py")],
      [search("narwhal", { path: "../other" }), hit("../other/tool.py")],
      [search("walrus narwhal"), answer(NO_MATCH)],
      [search("set x to 1", { path: "../large" }), failure("narrower path")],
      [search("x", { path: "logo.png" }), failure("Cannot search logo.png")],
      [related("src/auth.py", 1), hit("src/login.py")],
      [related("src/auth.py", 99), failure("99")],
    ];
    const afterChanges = () => {
      writeFiles(pi.cwd, { "src/auth.py": "def otter():\n    pass\n", "src/new.py": "def badger():\n    pass\n" });
      rmSync(join(pi.cwd, "src/login.py"));
      return together(search("otter"), search("badger"), search("login password"));
    };
    const script = play({ trunk: [together(...cases.map(([step]) => step)), afterChanges] });
    const env = { PATH: "", PI_SEMBLE_ENGINE: "fast", PI_SEMBLE_MAX_MB: "1" };
    const pi = await setUp(host, { extensions: [PACKAGES.search], files, env, script });
    const rpc = startRpc(pi);
    await rpc.prompt("Search");
    const changed = [hit("src/auth.py"), hit("src/new.py"), answer(NO_MATCH)];
    expect(pi.results()).toEqual([...cases.map(([, expected]) => expected), ...changed]);
    expect(rpc.notices()).toEqual([expect.stringContaining("PI_SEMBLE_ENGINE")]);
  });

  test("the trunk and its workers share one index, built on first use", async () => {
    const find = search("check the password");
    const first = async () => {
      // A file that was written within two seconds is read again by each search.
      await new Promise((resolve) => setTimeout(resolve, 2100 - (Date.now() - written)));
      expect(pi.read("reads")).toBe("");
      return find;
    };
    const workers = together(spawn("read", "Find it"), spawn("read", "Find it too"));
    const script = play({ trunk: [first, workers], w1: [find], w2: [find] });
    const project = { "src/auth.py": AUTH, reads: "", "../counter.mjs": READ_COUNTER };
    const env = { PI_SEMBLE_ENGINE: "Embedded", NODE_OPTIONS: "--import ../counter.mjs" };
    const pi = await setUp(host, { files: project, env, script });
    const written = Date.now();
    await pi.run("Search");
    expect(["trunk", "w1", "w2"].map((session) => pi.results(session)[0])).toEqual(Array(3).fill(hit("src/auth.py")));
    expect(pi.read("reads")).toBe("x");
  });
});
