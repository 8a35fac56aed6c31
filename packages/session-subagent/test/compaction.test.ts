import fc from "fast-check";
import { expect, test } from "vitest";
import { findCut, findPins } from "../src/context/compaction.ts";
import { boundedTranscript, fullTranscript } from "../src/context/summary.ts";
import { CONVERSATION } from "../src/store/history.ts";
import { loadTokenizer, sizeOfAll } from "../src/text/tokens.ts";

let clock = 0;
const user = (content) => ({ role: "user", content, timestamp: ++clock });
const answer = (text) => ({
  role: "assistant",
  content: [{ type: "text", text }],
  stopReason: "stop",
  timestamp: ++clock,
});
const recalled = (task, more = {}) => ({ task, skills: [], conversation: () => "", ...more });
function step(name, args, ...texts) {
  const content = texts.map(() => ({ type: "toolCall", id: `call${++clock}`, name, arguments: args }));
  const results = content.map(({ id }, index) => ({
    role: "toolResult",
    toolCallId: id,
    toolName: name,
    content: [{ type: "text", text: texts[index] }],
  }));
  return [{ role: "assistant", content, stopReason: "toolUse", timestamp: clock }, ...results];
}

test("a cut never parts a result from its call, and keeps more than asked only for the newest step", () => {
  const steps = fc.array(fc.array(fc.nat(4000), { minLength: 1, maxLength: 3 }), { minLength: 1 });
  const property = fc.property(steps, fc.nat(3000), (sizes, keep) => {
    const messages = [user("Go"), ...sizes.flatMap((list) => step("read", {}, ...list.map((n) => "x".repeat(n))))];
    const kept = messages.slice(findCut(messages, keep, { has: () => true }));
    const responses = kept.filter(({ role }) => role === "assistant").length;
    expect(kept[0].role).not.toBe("toolResult");
    expect(responses === 1 || sizeOfAll(kept) <= keep).toBe(true);
  });
  fc.assert(property, { seed: 5 });
});

test("the open request is pinned with its steering, and one that was answered is not", () => {
  const dropped = [user("Old"), answer("Done"), user("Fix it"), ...step("read", {}, "a"), user("Gently")];
  expect(findPins(dropped, step("read", {}, "b"), 100)).toEqual([
    "# The user's request, word for word\nFix it\n\nGently",
  ]);
  expect(findPins(dropped, [answer("Fixed"), user("Next")], 100)).toEqual([]);
  expect(findPins(dropped, [], 0, recalled("# Task for w1\nLook"))).toEqual(["# Task for w1\nLook"]);
  expect(findPins(dropped, [user("# Task for w1\nLook")], 0, recalled("# Task for w1\nLook"))).toEqual([]);

  const [asked, result] = step("ask_user", {}, "The user answered: No");
  expect(findPins([asked, { ...result, details: { answered: "Drop it?" } }], [], 0, recalled("Look")).at(-1)).toMatch(
    /word for word\nDrop it\?\nThe user answered: No$/,
  );
});

test("skills are pinned however they were loaded, and named if they do not fit", () => {
  const dropped = [
    user('<skill name="a" location="a">\nRule A\n</skill>\n\nUse it'),
    ...step("get_skill_detail", { name: "b" }, "Rule B".repeat(500)),
    ...step("read", { path: "c/SKILL.md" }, "Rule C"),
    answer("Done"),
  ];
  expect(findPins(dropped, [user("Next")], 100)).toEqual([
    "# Skill in use: c/SKILL.md\nRule C",
    "[Skill in use, to load again: b]",
    '# Skill in use: a\n<skill name="a" location="a">\nRule A\n</skill>',
  ]);
});

test("a history of many windows is summarised from every step, with words and reports whole", async () => {
  const count = await loadTokenizer();
  const [rule, report] = ["Never touch the tests. ".repeat(150), "It subtracts. ".repeat(250)];
  const runs = Array.from({ length: 80 }, (_, n) =>
    step("bash", { command: `job${n}` }, `${"ok\n".repeat(3000)}FAIL${n}`),
  );
  const messages = [user(rule), ...step("spawn_read_sub_agent", {}, report), ...runs.flat()];
  const text = boundedTranscript(messages, 20_000, count);

  expect(count(fullTranscript(messages))).toBeGreaterThan(200_000);
  expect(count(text)).toBeLessThan(11_000);
  for (const part of [rule, report, ...runs.flatMap((_, n) => [`job${n}"`, `FAIL${n}`])]) expect(text).toContain(part);
});

test("words alone, even dense ones, are cut to fit", async () => {
  const count = await loadTokenizer();
  const text = boundedTranscript(
    Array.from({ length: 500 }, (_, n) => user(`${n}:${"𝔘😀x9".repeat(200)}`)),
    8000,
    count,
  );
  expect(count(text)).toBeLessThan(4400);
  expect(text).toMatch(/^\[user\] 0:.*\[user\] 499:/s);
  expect(text).not.toMatch(/\p{Surrogate}/u);
});

test("a worker's steering and its skill are pinned, even if every call has the same id", () => {
  const read = (path, text) => {
    const [response, result] = step("read", { path }, text);
    response.content[0].id = "read_0";
    return [response, { ...result, toolCallId: "read_0" }];
  };
  const dropped = [
    user("Task"),
    ...read("a/SKILL.md", "The skill"),
    user("The user says: Gently"),
    ...read("b", "Other"),
  ];
  expect(findPins(dropped, [], 100, recalled("Task")).join("\n")).toMatch(
    /SKILL.md\nThe skill\nTask\n.*\nThe user says: Gently$/,
  );
});

test("a resumed worker keeps the task before its own", () => {
  const [first, second] = ["# Task for w1\nRename it", "# Task for w1\nGo on"];
  expect(findPins([user(first), answer("Which?"), user(second)], [], 100, recalled(second))).toEqual([
    expect.stringMatching(/before this one.*Rename it$/s),
    second,
  ]);
});

test("a worker's conversation gets the room that its skills leave, and a task quoted in it is not the worker's own", () => {
  const [inherited, task] = [`${CONVERSATION}\n# Task for w1\nLead it`, "# Task for w2\nGo ahead."];
  const skills = [{ name: "a", block: "x".repeat(160) }];
  const worker = recalled(task, { skills, conversation: (extra) => `${extra} tokens more` });
  expect(findPins([user(inherited), user(task)], [], 100, worker)).toEqual([
    `# Skill in use: a\n${skills[0].block}`,
    "60 tokens more",
    task,
  ]);
});
