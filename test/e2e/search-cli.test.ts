import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { describe, expect, test } from "vitest";
import { NO_MATCH } from "../../packages/tool-semble/src/format.ts";
import { RELATED_PROMPT, SEARCH_PROMPT } from "../../packages/tool-semble/src/tools.ts";
import { call, play, together } from "../provider/script.ts";
import { ANY_HOST, PACKAGES } from "../support/hosts.ts";
import { NAME_CASES, NAMED_FILES } from "../support/names.ts";
import { startRpc, until } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { needSemble, SEMBLE_ENV } from "../support/semble.ts";
import { setUp } from "../support/setup.ts";

const extensions = [PACKAGES.search];
const search = (query, options = {}) => call("semble_search", { query, ...options });
const related = (file_path, line, options = {}) => call("semble_find_related", { file_path, line, ...options });
const answer = (text) => ({ isError: false, text });
const failure = (text) => ({ isError: true, text: expect.stringContaining(text) });

const ODD_PATH = "src/-odd $name 中文.py";
const files = {
  "src/auth.py": "def check_password(user, password):\n    return user.password == password\n",
  [ODD_PATH]: 'def greet():\n    return "héllo 你好 🎉"\n',
  "docs/guide.md": "# Deploying\n\nCopy the build to the server.\n",
  "data.json": "{}",
};
function hit(path) {
  const lines = files[path].trimEnd().split("\n");
  return answer([`${path}:1-${lines.length}`, ...lines.map((line, at) => `${at + 1}:${line}`)].join("\n"));
}

/** A semble that logs its arguments, and then hangs or crashes if the query says so. */
const STAND_IN = `#!${process.execPath}
const { appendFileSync, writeFileSync } = require("node:fs");
const query = process.argv.at(-2);
appendFileSync("queries", query + "\\0");
writeFileSync("pid", String(process.pid));
if (query.startsWith("hang")) setInterval(() => {}, 1000);
else if (query.startsWith("crash")) process.exit(3);
else console.log('{"error": "No results found."}');
`;

async function setUpStandIn(host, steps, env = {}) {
  const pi = await setUp(host, { extensions, files, env, script: play({ trunk: steps }) });
  pi.env.PATH = join(pi.root, "bin");
  writeFiles(pi.env.PATH, { semble: STAND_IN });
  chmodSync(join(pi.env.PATH, "semble"), 0o755);
  return pi;
}

function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe.each(ANY_HOST)("search on the $name host", (host) => {
  test("the real semble answers both tools", async (context) => {
    needSemble(context);
    const cases = [
      [search("--check password", { top_k: 1 }), hit("src/auth.py")],
      [search("to greet them", { path: "@src", top_k: 1 }), hit(ODD_PATH)],
      [search("password", { path: ODD_PATH }), hit(ODD_PATH)],
      [search("deploying", { content: "docs" }), hit("docs/guide.md")],
      [search("password", { path: "docs" }), answer(NO_MATCH)],
      [search("the password", { path: "conf", content: "config" }), answer("conf/app.yml:1-1\n1:password: ask for it")],
      [search("password", { path: "data.json" }), failure("Cannot search data.json")],
      ...NAME_CASES.map(([query, pattern, path]) => [search(query, { path }), answer(expect.stringMatching(pattern))]),
      [related(ODD_PATH, 1, { path: "src" }), hit("src/auth.py")],
      [related("docs/guide.md", 1, { path: "docs" }), answer(NO_MATCH)],
      [related("src/auth.py", 99), failure("Nothing is indexed at line 99")],
    ];
    const script = play({ trunk: [together(...cases.map(([step]) => step))] });
    const pi = await setUp(host, {
      extensions,
      files: {
        ...files,
        ...NAMED_FILES,
        "../home/.config/git/ignore": "*.local.yml\n",
        "conf/app.local.yml": "password: hush\n",
        "conf/secrets.yml": "password: hush\n",
        "conf/app.yml": "password: ask for it\n",
      },
      env: { ...SEMBLE_ENV, PI_SEMBLE_ENGINE: "CLI" },
      script,
    });
    await pi.run("Search");
    expect(pi.results()).toEqual(cases.map(([, expected]) => expected));
  });

  test("a missing semble and bad arguments are explained, by tools that cost few tokens", async () => {
    const cases = [
      [search("password"), "uv tool install semble"],
      [related("src/auth.py", 1), "uv tool install semble"],
      [search(" "), "query is empty"],
      [search("a", { top_k: 0 }), "top_k must be"],
      [search("a", { content: "tests" }), "content"],
      [search("a", { path: "nowhere" }), "No such file or folder: nowhere"],
      [related("src", 1), "is a folder"],
      [related("src/auth.py", 0), "line must be"],
      [related("src/auth.py", 1, { path: "docs" }), "contains src/auth.py"],
    ];
    const script = play({ trunk: [together(...cases.map(([step]) => step))] });
    const pi = await setUp(host, { extensions, files, script, env: { PI_SEMBLE_ENGINE: "cli" } });
    pi.env.PATH = join(pi.root, "empty");
    await pi.run("Search");
    expect(pi.results()).toEqual(cases.map(([, text]) => failure(text)));

    const { body, system } = pi.requests()[0];
    const tools = body.tools.filter(({ name }) => name.startsWith("semble_"));
    const definitions = tools.map(({ name, description, input_schema }) => ({ name, description, input_schema }));
    const snippets = [SEARCH_PROMPT.promptSnippet, RELATED_PROMPT.promptSnippet];
    for (const snippet of snippets) expect(system).toContain(snippet);
    expect(tools).toHaveLength(2);
    expect(countTokens(JSON.stringify(definitions) + snippets.join("\n"))).toBeLessThanOrEqual(190);
  });

  test("a query arrives intact, and after a crash the embedded engine takes over with one notice", async () => {
    const query = "-k \"a\" 'b' $(c) `d` & \\ ; 中文\n*";
    const steps = [
      search(query),
      together(search("crash password"), search("crash password")),
      search("to greet them"),
    ];
    const pi = await setUpStandIn(host, steps);
    const rpc = startRpc(pi);
    await rpc.prompt("Search");
    expect(pi.results()).toEqual([answer(NO_MATCH), hit("src/auth.py"), hit("src/auth.py"), hit(ODD_PATH)]);
    expect(pi.read("queries").split("\0")).toEqual([query, "crash password", ""]);
    expect(rpc.notices()).toEqual([expect.stringMatching(/embedded engine.*exit code 3/)]);
  });

  test("the wait for a semble that hangs is bounded", async () => {
    const pi = await setUpStandIn(host, [search("hang password"), search("to greet them")], { PI_SEMBLE_TIMEOUT: "1" });
    const { stderr } = await pi.run("Search");
    expect(pi.results()).toEqual([hit("src/auth.py"), hit(ODD_PATH)]);
    expect(stderr.match(/embedded engine.*no answer in 1 s/g)).toHaveLength(1);
  });

  test("an abort ends semble, and the call that waits behind it", async () => {
    const pi = await setUpStandIn(host, [together(search("hang"), search("hang"))]);
    const rpc = startRpc(pi);
    await rpc.send("prompt", { message: "Search" });
    const pid = await until(() => existsSync(join(pi.cwd, "pid")) && Number(pi.read("pid")));
    await rpc.send("abort");
    await until(() => !isRunning(pid) && rpc.finishedRuns());
    const ends = rpc.events.filter(({ type }) => type === "tool_execution_end");
    expect(ends.map(({ result }) => result.content[0].text)).toEqual(["Search aborted.", "Search aborted."]);
    expect(rpc.notices()).toEqual([]);
  });
});
