import { mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { writeFiles } from "../../../test/support/scratch.ts";
import { sumPeriod } from "../src/cost/history.ts";
import { ENTRY, FORMAT_VERSION } from "../src/store/format.ts";

let home: string;
beforeEach(() => {
  home = mkdtempSync(join(tmpdir(), "cost-history-"));
  vi.stubEnv("PI_CODING_AGENT_DIR", home);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

const on = (day) => new Date(2025, 0, day, 12);
const stored = (day, message) => ({
  type: "message",
  timestamp: on(day),
  message: { timestamp: +on(day), ...message },
});
const usage = (total) => ({ input: 10, output: 5, cacheRead: 0, cacheWrite: 0, totalTokens: 15, cost: { total } });
const reply = (day, cost, text = `Answer ${cost}`) =>
  stored(day, { role: "assistant", provider: "p", model: "m", content: [{ type: "text", text }], usage: usage(cost) });
const result = (day, details) =>
  stored(day, { role: "toolResult", toolName: "spawn_read_sub_agent", toolCallId: "c", content: [], details });
const custom = (day, customType, details) => ({ type: "custom_message", timestamp: on(day), customType, details });

/** Every file has ids of its own, as pi gives them to each copy of an old session. */
const session = (day, entries, header = {}) =>
  [{ type: "session", timestamp: on(day), cwd: "/a", ...header }, ...entries]
    .map((entry, at) => `${JSON.stringify({ ...entry, id: `${day}-${at}`, parentId: `${day}-${at - 1}` })}\n`)
    .join("");
const store = (files) => writeFiles(join(home, "sessions"), files);
const remove = (file) => rmSync(join(home, "sessions", file));
const sum = () => sumPeriod("all", "", () => undefined);

test("a response counts once in copies and forks, with or without their parent", async () => {
  const summary = { type: "compaction", timestamp: on(1), summary: "", usage: usage(16) };
  const first = [reply(1, 1), summary];
  store({
    "a/parent.jsonl": session(1, [...first, reply(2, 2)]),
    "backup/parent.jsonl": `\ufeff${session(1, first)}`,
    "a/fork.jsonl": session(3, [...first, reply(3, 4)], { parentSession: "parent.jsonl" }),
    "b/old-fork.jsonl": session(4, [{ ...first[0], timestamp: on(4) }, reply(4, 8)], { branchedFrom: "x", cwd: "/b" }),
  });
  const whole = await sum();
  expect(whole.total).toEqual({ cost: 31, sessions: 3 });
  expect(whole.days.map(({ cost }) => cost)).toEqual([17, 2, 4, 8]);
  expect(whole.projects.map(({ cost }) => cost)).toEqual([23, 8]);
  expect(whole.plain.ourCost).toBe(15);
  expect(await sum()).toEqual(whole);

  remove("a/parent.jsonl");
  remove("backup/parent.jsonl");
  expect((await sum()).total).toEqual({ cost: 29, sessions: 2 });
});

test("a worker's bill in a fork counts only if no session holds the worker's requests", async () => {
  const start = (worker) => ({ version: FORMAT_VERSION, worker, task: "t", session: `session of ${worker}` });
  const outcome = (worker, cost) => ({ version: FORMAT_VERSION, worker, task: "t", steps: 1, cost });
  const path = [result(1, outcome("w1", 1)), result(2, { background: start("w2") })];
  const branches = [custom(1, ENTRY.task, start("w1")), reply(1, 1), custom(2, ENTRY.task, start("w2")), reply(2, 2)];
  const fork = (day) => session(day, [...path, custom(day, ENTRY.report, outcome("w2", 2))]);
  store({ "a/parent.jsonl": session(1, [...branches, ...path]), "a/one.jsonl": fork(3), "a/two.jsonl": fork(4) });
  expect((await sum()).ours).toEqual({ cost: 3, sessions: 1, plainCost: 3 });

  remove("a/parent.jsonl");
  expect((await sum()).ours).toEqual({ cost: 3, sessions: 1, plainCost: 3 });
});

test("child sessions in subfolders count, even if they answered at the same moment, and other logs do not", async () => {
  store({
    "a/parent/run/0/session.jsonl": session(1, [reply(1, 1, "One")]),
    "a/parent/run/1/session.jsonl": session(1, [reply(1, 1, "Another")]),
    "a/parent/log.jsonl": 'null\n{"event":"start"}\n',
  });
  symlinkSync(join(home, "sessions"), join(home, "sessions/a/loop"));
  expect(await sum()).toMatchObject({ total: { cost: 2, sessions: 2 }, unreadable: [] });
});
