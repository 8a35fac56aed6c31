import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const lines = (count, line) => Array.from({ length: count }, (_, i) => `${line(i + 1)}\n`).join("");
const log = (count, at) => lines(count, (n) => (n === at ? `FAIL case ${n}` : `ok ${n} error path`));
const saved = ({ text }) => readFileSync(/Full output: (.*)\]/.exec(text)[1], "utf8");
const read = (path, options = {}) => call("read", { path, ...options });

const prose = `\ufeff${lines(1000, (n) => `line ${n} of a text that is long enough to cut\r`)}`;
const files = {
  "start.log": log(1800, 1),
  "middle.log": log(1800, 900),
  "end.log": log(1800, 1800),
  "huge.log": log(50_000, 20_000),
  "prose.txt": prose,
  "longer.txt": prose.repeat(3),
  "skill/SKILL.md": prose,
  "src/a.ts": lines(600, (n) => `export const widget${n} = ${n};`),
};
const GREP = bash("grep -rn widget src");

const extension = `export default (pi) => {
  pi.registerTool({ name: "dump", label: "dump", description: "Dump", parameters: { type: "object", properties: {} },
    execute: async () => ({ content: [{ type: "text", text: "row\\n".repeat(9000) }], details: { rows: 9000 } }) });
};`;

describe.each(HOSTS)("truncation on the $name host", (host) => {
  test("keeps failures, the status and the way back, in the trunk and in a read worker", async () => {
    const logs = ["start.log", "middle.log", "end.log", "huge.log"];
    const pi = await setUp(host, {
      files,
      extensions: [PACKAGES.search, PACKAGES.subagent],
      agent: { "extensions/dump.ts": extension },
      script: play({
        trunk: [
          together(...logs.map((name) => bash(`dd status=none if=${name}; exit 3`))),
          together(read("prose.txt"), read("longer.txt"), read("prose.txt", { offset: 1 }), read("skill/SKILL.md")),
          together(GREP, call("dump")),
          spawn("read", "Look"),
        ],
        w1: [bash("cat huge.log"), bash("echo FAIL early; seq 1000000"), bash("echo FAIL early; seq 2000000")],
      }),
    });
    await pi.run("go");

    const results = pi.results();
    for (const [i, name] of logs.entries()) {
      expect(results[i].text).toContain(/FAIL.*/.exec(files[name])[0]);
      expect(results[i].text).toMatch(/^(ok|FAIL case) 1\b.*\n\nCommand exited with code 3$/s);
      expect(results[i].text.length).toBeLessThanOrEqual(8000);
      expect(results[i].isError).toBe(true);
      expect(saved(results[i])).toBe(files[name]);
    }
    const [head, longer, ranged, skill, grep, dump] = results.slice(logs.length);
    const [, last, offset] = /line (\d+) .*\r\n\n\[.* of 1001 .*offset=(\d+)/.exec(head.text);
    expect(Number(offset)).toBe(Number(last) + 1);
    expect(longer.text).toContain(" of 3001 ");
    expect(Math.max(head.text.length, longer.text.length)).toBeLessThanOrEqual(32_000);
    expect([ranged.text, skill.text]).toEqual([prose, prose]);
    expect(grep.text).toContain("600 matching lines");
    expect(saved(dump)).toBe("row\n".repeat(9000));
    const stored = messagesOf(readSession(pi.agentDir).trunk).find(({ toolName }) => toolName === "dump");
    expect(stored).toMatchObject({ content: [{ text: dump.text }], details: { rows: 9000 } });
    expect(pi.results("w1")[0].text).toMatch(/^ok 1 .*20000: FAIL case 20000\n.*ok 50000 /s);
    // The second is over 10 MB, so only the end that pi kept is cut.
    expect(pi.results("w1")[1].text).toMatch(/^FAIL early\n.*\n1000000\n$/s);
    expect(pi.results("w1")[2].text).toMatch(/^199\d{4}\n.*\n2000000\n+\[Showing .*Full output: /s);
  });

  testOnce(host)("leaves what the model asked to see whole up to 20,000 characters, and says so", async () => {
    const source = (count) => lines(count, (n) => `    raise AssertionError("error: ${n} failed")`);
    const pi = await setUp(host, {
      files: { "a.py": source(210), "b.py": source(900) },
      script: play({
        trunk: [spawn("write", "Look")],
        w1: [
          together(bash("sed -n 1,210p a.py; cat a.py"), bash("grep -n raise a.py"), bash("cat b.py")),
          ({ results }) => {
            const [, offset, limit, path] = /offset=(\d+) limit=(\d+)\. Full output: (.*)\]/.exec(results[2].text);
            return read(path, { offset: Number(offset), limit: Number(limit) });
          },
        ],
      }),
    });
    await pi.run("go");

    const [whole, grep, cut, rest] = pi.results("w1").map(({ text }) => text);
    expect(whole).toBe(source(210).repeat(2));
    expect(grep.split("raise")).toHaveLength(211);
    expect(cut.length).toBeLessThanOrEqual(20_000);
    expect(cut.replace(/\[Cut.*/, rest.replace(/\n\n\[.*$/, ""))).toBe(source(900));
    const described = Object.fromEntries(pi.requests("w1")[0].body.tools.map((tool) => [tool.name, tool.description]));
    expect(described.bash).toMatch(/^(?!.*50KB).*20000 characters \(a log: 8000\)/);
    expect(described.read).toContain("32000 characters");
  });

  testOnce(host)(
    "follows the settings, leaves the search hook no wrong count, and cuts nothing that it cannot save",
    async () => {
      const pi = await setUp(host, {
        files: { ...files, ".pi/agent/subagent.json": { context: { truncate: { read: { keep: "all" } } } } },
        extensions: [PACKAGES.subagent, PACKAGES.search],
        agent: {
          "subagent.json": { context: { truncate: { bash: { chars: 12_000 } } } },
          "extensions/hide.ts": `export default (pi) => pi.on("tool_result", ({ content: [{ text }] }) =>
          ({ content: [{ type: "text", text: text.replace("secret", "***") }] }));`,
        },
        script: play({
          trunk: [
            together(GREP, read("prose.txt")),
            bash('mv "$PI_CODING_AGENT_DIR/outputs" moved && touch "$PI_CODING_AGENT_DIR/outputs" && cat middle.log'),
            bash("echo secret; seq 90000"),
          ],
        }),
      });
      await pi.run("go");

      const [grep, whole, unsaved, end] = pi.results();
      expect(grep.text).toMatch(/^src\/a.ts:1:.*lines \d+-\d+ of 600\./s);
      expect(grep.text.length).toBeGreaterThan(11_000);
      expect(whole.text).toBe(prose);
      expect(unsaved.text).toBe(files["middle.log"]);
      expect(end.text).toMatch(/^\[Only the end is shown.*\]\n88\d{3}\n[\d\n]*90000\s*$/);
    },
  );
});
