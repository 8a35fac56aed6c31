import { SessionManager } from "@mariozechner/pi-coding-agent";
import { visibleWidth } from "@mariozechner/pi-tui";
import { expect, test } from "vitest";
import { buildReport } from "../src/cost/report.ts";
import { drawReport, drawSummary } from "../src/ui/cost-bars.ts";

const usage = (total) => ({ input: 10, output: 5, cacheRead: 30, cacheWrite: 0, totalTokens: 45, cost: { total } });
const costsOf = (rows) => rows.map(({ id, cost }) => [id, cost]);

function session() {
  const tree = SessionManager.inMemory();
  let seq = 0;
  const reply = (cost, content = []) =>
    tree.appendMessage({ role: "assistant", provider: "p", model: "m", content, usage: usage(cost) });
  const result = (toolName, fields) => tree.appendMessage({ role: "toolResult", toolName, content: [], ...fields });
  return {
    tree,
    reply,
    result,
    ask: (content) => tree.appendMessage({ role: "user", content }),
    plan(cost, edit) {
      const id = `call ${++seq}`;
      reply(cost, [{ type: "toolCall", id, name: "task" }]);
      result("task", { toolCallId: id, details: { changes: [{ version: 1, seq, plan: 1, ...edit }] } });
    },
    report: (isNotional = () => false) => buildReport(tree.getEntries(), [], isNotional),
  };
}

test("a compaction with two receipts counts once, an unused summary counts, and one with no receipt is owned up to", () => {
  const { tree, ask, report } = session();
  const subagent = { version: 1, provider: "p", model: "small", usage: usage(2) };
  const first = ask("Go");
  tree.getEntry(tree.appendCompaction("ours", first, 0, { subagent })).usage = usage(2);
  tree.appendCustomEntry("subagent-unused-summary", { subagent });
  tree.appendCompaction("pi's, from before we were installed", first, 0);

  expect(costsOf(report().models)).toEqual([["p/small", 4]]);
  expect(drawReport(report(), 80)).toContain("no cost was stored for 1 of");
});

test("a result with no bill keeps its dollars, and another tool's incomplete usage spoils no total", () => {
  const { result, report } = session();
  result("spawn_read_sub_agent", { details: { version: 1, worker: "w1", task: "t", model: "p/m", steps: 2, cost: 3 } });
  result("other", { usage: { input: 7 } });

  expect(report().total).toMatchObject({ requests: 3, cost: 3, tokens: 7 });
});

test("a step that is only marked done pays for the work before it, and steps that overlap share a row", () => {
  const { ask, plan, reply, report } = session();
  ask("Go");
  plan(1, { op: "plan", steps: ["a", "b", "c"] });
  plan(2, { op: "update", step: 1, status: "done" });
  ask("Something else");
  reply(4);
  ask("Go on");
  plan(8, { op: "update", step: 2, status: "in_progress" });
  plan(16, { op: "update", step: 3, status: "in_progress" });
  reply(32);

  expect(Object.fromEntries(costsOf(report().steps))).toEqual({ "-": 13, 1: 2, 2: 16, "2+3": 32 });
});

test.each([
  [[1, 1, 4], ["3"]],
  [[1, 1, 3], []],
  [[1, 9], []],
  [[1, 1, 1, 4, 100], ["5"]],
])("of prompts that cost %j, %j are dear", (costs, dear) => {
  const { ask, reply, report } = session();
  for (const cost of costs) {
    ask("Go");
    reply(cost);
  }
  expect(report().prompts.flatMap((row) => (row.dear ? row.id : []))).toEqual(dear);
});

test.each([58, 78, 158])("the bars fit %i columns, whatever the prompts hold", (columns) => {
  const { ask, reply, report } = session();
  for (let cost = 1; cost <= 20; cost++) {
    ask(`\x1b[2J\x9b\u202e\r\n${"修复错误".repeat(cost)}`);
    reply(cost === 2 ? 500 : cost);
  }
  const text = drawReport(report(), columns);

  expect(Math.max(...text.split("\n").map(visibleWidth))).toBeLessThanOrEqual(columns);
  expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  expect(text).toMatch(/^ 2 .*修复.*█ +\$500\.00 +45 +75% !$/m);
  expect(text).toMatch(/^ 8 more +\$43\.000$/m);
});

test("the summary of a long session leaves room for pi's editor in 24 rows, and its rows add up to the total", () => {
  const { tree, ask, reply, report } = session();
  for (let n = 1; n <= 200; n++) {
    ask(`Prompt ${n} `.repeat(30));
    reply(1);
    const fork = tree.getLeafId();
    tree.appendCustomMessageEntry("subagent-task", "", true, { version: 1, worker: `w${n}`, task: "Work" });
    reply(n === 7 ? 101 : 1);
    tree.branch(fork);
  }
  const plain = { cost: 900, routing: 200, context: 300, toll: 100 };
  const text = drawSummary({ ...report(), plain, unrecordedSummaries: 2, misses: [{ cost: 2 }] }, 78);

  expect(text.split("\n").length).toBeLessThanOrEqual(16);
  expect(Math.max(...text.split("\n").map(visibleWidth))).toBeLessThanOrEqual(78);
  expect(text).toMatch(/main session.*\$200\.00.*w7 Work.*\$101\.00.* 198 more +\$198\.00\n\nTotal: \$500\.00/s);
  expect(text).toMatch(/stored for 2 of.*misses cost \$2\.000.*plain pi: about \$900/s);
});

test("dollars on a subscription are notional", () => {
  const { tree, reply, report } = session();
  reply(1);
  const subscribed = report((model) => model === "p/m");
  expect(drawReport(subscribed, 80)).toMatch(/^\$1\.000 \(notional\).*Notional: list prices for p\/m/s);
  expect(drawReport(report(), 80)).not.toMatch(/notional/i);

  tree.appendMessage({ role: "assistant", provider: "paid", model: "m", content: [], usage: usage(1) });
  expect(report((model) => model === "p/m").total.notional).toBe(false);
});

test("the comparison with plain pi adds up as it is shown, and says what was saved or lost", () => {
  const { ask, reply, report } = session();
  ask("Go");
  reply(0.0666);
  const plain = { cost: 0.0584, routing: 0.017, context: -0.004, toll: 0.0212 };

  expect(drawReport({ ...report(), plain }, 80)).toMatch(
    /^\$0.067 .*about \$0.058, so \$0.009 lost.*\$0.017 saved by routing.*\$0.004 lost by .*\$0.021 lost on requests that only delegate/s,
  );
});
