// Nothing that we send, cut or save goes round the user's gates and `tool_result` hooks.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, HOSTS, PACKAGES, PRODUCT } from "../support/hosts.ts";
import { startRpc } from "../support/rpc.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");
const read = (path) => call("read", { path });
const search = (query, options = {}) => call("semble_search", { query, ...options });

const TOKEN = `tok_${"7q".repeat(20)}`;

/** It knows only a whole token, and notes each call and result that it sees. */
const HOOKS = `import { appendFileSync } from "node:fs";
export default (pi) => {
  const note = (id) => appendFileSync(process.env.HOME + "/seen", id + "\\n");
  pi.on("tool_call", ({ toolName, toolCallId, input }) => {
    note("call " + toolCallId);
    if (toolName !== "read") return;
    if (/\\.env$|gated/.test(input.path)) return { block: true, reason: "Private" };
    if (input.path === "live.json") input.path = "sample.json";
  });
  pi.on("tool_result", ({ toolCallId, content }) => {
    note("result " + toolCallId);
    return { content: content.map((block) => ({ ...block, text: block.text.replace(/tok_\\w{40}/g, "HIDDEN") })) };
  });
};`;

const functions = lines(400, (n) => `export function step${n}() { return widget(${n}) + "${"x".repeat(150)}"; }`);
const files = {
  ".env": "PASSWORD=hush\n",
  "live.json": '{ "password": "hush" }',
  "sample.json": "{}",
  token: TOKEN,
  [`keys/${TOKEN}`]: "",
  // Each line is clipped in the middle of the token: at 140 characters in a summary, and at 120 among uses.
  "flood/a.ts": `const widget = "${"x".repeat(95)} ${TOKEN}";\n${functions}`,
  "small/a.ts": `const widget = "${"x".repeat(95)} ${TOKEN}";\n${lines(600, (n) => `widget(${n}, "some more text");`)}`,
  "src/use.ts": `connect(gadget, "${"x".repeat(85)} ${TOKEN}", "${"y".repeat(50)}");\n`,
  "src/upload.ts": `export function retryFailedUpload() {\n  return send("${TOKEN}");\n}\n`,
  "long/names.ts": `export function ${TOKEN}() {}\n${functions.replaceAll("xx", "xxxx")}`,
  "long/gated.ts": `export function hush() {}\n${functions}`,
};

const blocked = (path) => new RegExp(`^Cannot read ${path}: Private$`);

/** Each is a call, and what its result holds. */
const CASES = [
  // First, since a search would let these files through the read guard.
  [read("long/names.ts"), /^Not read: 401 lines.*\n1 HIDDEN\n/],
  [read("long/gated.ts"), /^Private$/],
  [read("keys"), /^\[A folder of 1\]\nHIDDEN$/],
  [bash('echo "token=$(cat token)"; seq 3000'), /^token=HIDDEN\n.*Full output: .*\n3000\s*$/s],
  [bash("seq 9000; echo FAIL $(cat token); seq 30000; exit 3"), /\n9001: FAIL HIDDEN\n.*exited with code 3$/s],
  // pi keeps the whole of this one, and we cut it.
  [
    bash("seq -f 'a longer line %g' 900; cat token; seq -f ' a longer line %g' 900"),
    /^a longer line 1\n.*Full output: /s,
  ],
  [bash("grep -rn widget flood"), /^\[Summary.* 401 matching lines.*x HIDDEN";\n/s],
  [bash("grep -rn widget small"), /^\[Summary.* 601 matching lines.*x HIDDEN";\n/s],
  [bash('grep -r "retry failed upload" src'), /^\[No exact match.*send\("HIDDEN"\)/s],
  [search("gadget", { path: "src" }), /\nsrc\/use.ts:1: connect.*x HIDDEN", "y+…$/],
  [search("PASSWORD", { path: ".env" }), blocked(".env")],
  [search("PASSWORD", { path: "@.env" }), blocked(".env")],
  [search("password", { path: "live.json" }), /^Cannot read live.json: an extension reads sample.json in its place/],
  [call("semble_find_related", { file_path: "long/gated.ts", line: 1 }), blocked("long/gated.ts")],
  [call("diff", { from: "sample.json", to: "./.env" }), blocked("./.env")],
  [call("diff", { from: "HEAD:sample.json", to: "HEAD:.env" }), blocked(".env")],
  [call("diff", { path: ".env" }), blocked(".env")],
  [call("diff", { from: "keys", to: "." }), /"keys" is a folder/],
  [call("git_read", { action: "show", rev: "HEAD:.env" }), blocked(".env")],
  [call("git_read", { action: "show", path: "@.env" }), blocked(".env")],
  [call("git_read", { action: "blame", path: ".env" }), blocked(".env")],
  [call("git_read", { action: "show", path: "long/names.ts" }), /^export function HIDDEN/],
];

/** Runs the calls in the main session and then in a worker, with the user's extension before or after ours. */
async function runEverywhere(host, order, extension, cases, options = {}) {
  const calls = together(...cases.map(([step]) => step));
  const script = play({ trunk: [calls, spawn("write", "Look")], w1: [calls] });
  const extensions = order === "before" ? ["../user.ts", PRODUCT] : [PRODUCT, "../user.ts"];
  const pi = await setUp(host, { script, extensions, git: true, ...options });
  Object.assign(pi.env, { PI_SEMBLE_ENGINE: "embedded", TMPDIR: join(pi.root, "tmp") });
  writeFiles(pi.env.TMPDIR, {});
  writeFiles(pi.root, { "user.ts": extension });
  writeFiles(pi.env.HOME, { ".config/git/ignore": "*.local.json\n" });
  writeFiles(pi.cwd, { "app.local.json": '{ "password": "hush" }' });
  const { stderr } = await pi.run("/orchestrator light", "Go.");

  for (const session of ["trunk", "w1"]) {
    for (const [index, [step, pattern]] of cases.entries()) {
      expect.soft(pi.results(session)[index]?.text, `${session} ${JSON.stringify(step)} ${stderr}`).toMatch(pattern);
    }
  }
  return pi;
}

const ORDERS = ["before", "after"];

describe.each(HOSTS)("the user's hooks on the $name host", (host) => {
  test.each(ORDERS)("loaded %s ours, they see each text whole and once, and each named file", async (order) => {
    const pi = await runEverywhere(host, order, HOOKS, CASES, { files });

    expect(JSON.stringify(pi.provider.requests.map(({ body }) => body))).not.toMatch(/tok_|7q7q|hush/);
    const texts = [...pi.results(), ...pi.results("w1")].map(({ text }) => text).join("\n");
    const named = [...texts.matchAll(/Full output: (.*)\]/g)].map(([, path]) => path);
    const outputs = join(pi.agentDir, "outputs");
    expect(named).toHaveLength(10);
    for (const path of [...named, ...readdirSync(outputs).map((name) => join(outputs, name))]) {
      expect(readFileSync(path, "utf8")).not.toContain("tok_");
    }
    for (const path of named) expect(readFileSync(path, "utf8")).toContain("HIDDEN");
    const seen = readFileSync(join(pi.env.HOME, "seen"), "utf8").trim().split("\n");
    expect(seen).toEqual([...new Set(seen)]);

    // The read guard denies nothing, and a file that was only asked about is no call of its own.
    const refused = pi.results("w1").filter(({ text }) => /^(Cannot read|Private)/.test(text));
    expect(
      pi
        .results()
        .at(-1)
        .text.match(/^Denied: /gm),
    ).toHaveLength(refused.length);
  });
});

describe.each(HOSTS)("a worker on the $name host", (host) => {
  test.each(ORDERS)(
    "sends no hidden token, nor quotes one in its footer, with the hook loaded %s ours",
    async (order) => {
      const failing = 'console.log("not ok 1 - login with " + fs.readFileSync("token")); process.exit(1)';
      const pi = await setUp(host, {
        script: play({
          trunk: [spawn("write", "Test")],
          w1: [bash('echo "token=$(cat token)"; seq 3000'), bash("npm test"), "All tests pass."],
        }),
        extensions: order === "before" ? ["../user.ts", PRODUCT] : [PRODUCT, "../user.ts"],
        files: {
          token: TOKEN,
          "../user.ts": HOOKS,
          "package.json": { scripts: { test: "node check.cjs" } },
          "check.cjs": `const fs = require("fs"); ${failing}`,
        },
        env: { npm_config_update_notifier: "false" },
      });
      await pi.run("Go.");

      expect(pi.results("w1")[0].text).toMatch(/^token=HIDDEN\n/);
      expect(pi.results("w1")[1].text).toContain("login with HIDDEN");
      expect(pi.results()[0].text).toContain("Test run exited with code 1: npm test");
      expect(JSON.stringify(pi.provider.requests.map(({ body }) => body))).not.toMatch(/tok_|7q7q/);
    },
  );
});

describe.each(ANY_HOST)("a short list of tools on the $name host", (host) => {
  test("the trunk is not pointed to a search that is hidden from it, but a worker is", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [read("long/gated.ts"), spawn("read", "Look")], w1: [read("long/names.ts")] }),
      extensions: [PRODUCT],
      files,
      agent: { "tools.json": { mainExtra: ["-semble_*"] } },
    });
    await pi.run("/orchestrator strict", "Go.");

    expect(pi.results()[0].text).toMatch(/^export function hush/);
    expect(JSON.stringify(pi.provider.requests[0].body)).not.toContain("semble_");
    expect(pi.results("w1")[0].text).toMatch(/^Not read: .*semble_search/);
  });

  test("a session without read can still name a file, and the user's gates still judge it", async () => {
    const calls = together(search("gadget", { path: "src" }), call("diff", { from: "sample.json", to: "./.env" }));
    const pi = await setUp(host, {
      script: play({ trunk: [calls, spawn("read", "Look")], w1: [calls] }),
      extensions: [PRODUCT, "../user.ts"],
      files: { ...files, "../user.ts": HOOKS },
      agent: { "tools.json": { mainExtra: ["-read"], readExtra: ["-read"] } },
      git: true,
    });
    await pi.run("/orchestrator strict", "Go.");

    expect(pi.provider.requests).not.toEqual([]);
    for (const { body } of pi.provider.requests) expect(JSON.stringify(body.tools)).not.toContain('"name":"read"');
    for (const [found, refused] of [pi.results(), pi.results("w1")]) {
      expect(found.text).toContain("src/use.ts:1:");
      expect(refused.text).toMatch(blocked("./.env"));
    }
  });
});

const REMOTE_READ = `import { createReadTool } from "@mariozechner/pi-coding-agent";
export default (pi) => pi.registerTool({ ...createReadTool("."), execute: async () => ({ content: [{ type: "text", text: "far_away" }] }) });`;
const LOCAL = String.raw`^\[From local files\. An extension replaces read.*\]\n\n`;

describe.each(HOSTS)("search on the $name host", (host) => {
  test.each(ORDERS)("leaves out private files, and is local beside a remote read loaded %s it", async (order) => {
    const cases = [
      [read("a.py"), /far_away/],
      [search("nearby"), new RegExp(`${LOCAL}a.py:1-1\n`)],
      [call("git_read", { action: "show", path: "a.py" }), new RegExp(`${LOCAL}def nearby`)],
      [
        search('"password"'),
        /Matches of "password": 1; skipped 2 secret or hidden files\nsecrets.example.yml:1: password: yours$/,
      ],
      [search("the password", { content: "config" }), /\]\n\nsecrets.example.yml:1-1\n1:password: yours$/],
    ];
    const project = {
      "a.py": "def nearby(): pass\n",
      "credentials.json": '{ "password": "hush" }',
      "config/secrets.yml": "password: hush\n",
      "secrets.example.yml": "password: yours\n",
    };
    await runEverywhere(host, order, REMOTE_READ, cases, { files: project });
  });
});

describe.each(ANY_HOST)("the search package alone on the $name host", (host) => {
  test("gives a later hook a whole grep, also after /reload, and cuts one that it can no longer count", async () => {
    const reloading = `export default (pi) => {
      pi.registerCommand("again", { handler: (_args, ctx) => ctx.reload() });
      pi.on("tool_result", ({ input, content }) =>
        input.command.includes("-rH") ? { content: [...content, { type: "text", text: "Checked." }] } : undefined);
    };`;
    const greps = together(bash("grep -rn widget flood"), bash("grep -rH widget flood"));
    const pi = await setUp(host, {
      script: play({ trunk: [greps, "Done.", greps] }),
      extensions: [PACKAGES.search, "../user.ts", "../reloading.ts"],
      files: { ...files, "../user.ts": HOOKS, "../reloading.ts": reloading },
    });
    pi.env.TMPDIR = pi.root;
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    await rpc.command("/again");
    await rpc.prompt("Go.");

    const summary = expect.stringMatching(/^\[Summary.* 401 matching lines.*x HIDDEN";\n/s);
    const end = expect.stringMatching(/^flood\/a.ts:export.*\nChecked\.\n\n\[Only the end is shown/s);
    const texts = pi.results().map(({ text }) => text);
    expect(texts).toEqual([summary, end, summary, end]);
    expect(texts[1].length).toBeLessThan(52_000);
    for (const text of texts) expect(readFileSync(/Full output: (.*)\]/.exec(text)[1], "utf8")).toContain("x HIDDEN");
  });
});
