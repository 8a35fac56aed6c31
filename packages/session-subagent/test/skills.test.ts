import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import {
  digestOf,
  handOverSkills,
  readSkill,
  shortenSkills,
  skillBlock,
  skillGivenAbove,
  TRUNK_DIGEST_NOTE,
} from "../src/context/skills.ts";
import { invocationIn } from "../src/store/history.ts";
import { estimateTokens } from "../src/text/tokens.ts";

const LONG = "Take one more step. ".repeat(200).trim();
const block = (name, body) => skillBlock(name, `/s/${name}/SKILL.md`, `/s/${name}`, body);
const user = (content) => ({ role: "user", content, timestamp: 1 });
const invoke = (name, body) => invocationIn(user(block(name, body)));
const digest = (body) => digestOf(invoke("a", body), TRUNK_DIGEST_NOTE);

function sent(texts, form = ({ block }) => block) {
  const messages = texts.map(user);
  shortenSkills(messages, { invoked: messages.map(invocationIn).filter(Boolean), systemPrompt: "", digest: form });
  return messages.map(({ content }) => content);
}

test("a block ends at its own closing tag, and one that never ends is left alone", () => {
  const body = 'Write:\n<skill name="x">\nhi\n</skill>\n\nThen stop.';
  expect(invocationIn(user(`${block("a", body)}\n\nMine\n</skill>`)).body).toBe(body);
  expect(invocationIn(user(block("a", "cut").slice(0, -3)))).toBeUndefined();
  expect(invocationIn(user(`See ${block("a", "b")}`))).toBeUndefined();
});

test.each([
  ["prose", LONG],
  ["Chinese", "先运行测试，然后发布。".repeat(300)],
  ["many headings", Array.from({ length: 500 }, (_, n) => `## Heading ${n}\nText.`).join("\n")],
])("a digest of %s has about 200 tokens", (_, body) => {
  expect(estimateTokens(digest(body))).toSatisfy((tokens) => tokens > 150 && tokens < 215);
});

test("a digest names sections, not comments in code, whatever the line ends", () => {
  const body = `Intro.\n\`\`\`sh\n# comment\n\`\`\`\n## First\n${LONG}\n### Last`;
  expect(digest(body)).toMatch(/\nIntro\..*\nSections: First; Last\n<\/skill>$/s);
  expect(digest(body.replaceAll("\n", "\r\n"))).toBe(digest(body));
});

test("a pointer is only to the latest text of that skill, and the user's words stay", () => {
  const [one, two] = [block("a", "one"), block("a", "two")];
  expect(sent([one, `${one}\n\n$& now`, two, one])).toEqual([one, `${skillGivenAbove("a")}\n\n$& now`, two, one]);
});

test("a later message never changes an earlier one", () => {
  const text = fc.constantFrom("Hello", block("a", LONG), block("a", "changed"), `${block("b", LONG)}\n\nGo`);
  const form = (invocation) => digestOf(invocation, "");
  const holds = (texts) => void expect(sent(texts, form).slice(0, -1)).toEqual(sent(texts.slice(0, -1), form));
  fc.assert(fc.property(fc.array(text), holds), { seed: 6 });
});

test("a worker is told to load a skill for which it has no room, and the history is not edited", () => {
  const history = [user(block("a", LONG)), user(block("b", LONG))];
  const { skills, rest } = handOverSkills(history, history.map(invocationIn), "Go", 2000);
  expect(skills[0].content).toBe("[Skill in use, to load again: a]");
  expect(skills[1].content).toContain(block("b", LONG));
  expect(rest.map(({ content }) => content)).toEqual([block("a", LONG), skillGivenAbove("b")]);
  expect(history[1].content).toBe(block("b", LONG));
});

test("a skill is read with a BOM and CRLF, and from the history once its file is gone", async () => {
  const dir = mkdtempSync(join(tmpdir(), "skill-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const skills = [{ name: "a", path: join(dir, "SKILL.md") }];
  const invoked = [invoke("a", "Old")];
  expect(await readSkill("a", skills, invoked)).toBe(block("a", "Old"));
  writeFileSync(skills[0].path, "\uFEFF---\r\ndisable-model-invocation: true\r\n---\r\nNew\r\n");
  expect(await readSkill("/skill:A", skills, invoked)).toMatch(/\.\n\nNew\n<\/skill>$/);
  await expect(readSkill("a", skills, [])).rejects.toThrow("Only the user");
  await expect(readSkill("b", skills, [])).rejects.toThrow(/^No such skill\.$/);
});
