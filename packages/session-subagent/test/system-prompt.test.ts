import { formatSkillsForPrompt } from "@mariozechner/pi-coding-agent";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mergeContext } from "../src/config/schemas.ts";
import { fitContextFiles, prefaceWithSections, relevantSections } from "../src/context/context-files.ts";
import { listSkillsInMarkdown, planEdits, shortenPiDocs } from "../src/context/prompt.ts";
import { editText } from "../src/host/prompt.ts";
import { outline } from "../src/text/outline.ts";

const RULE = "Rebase the branch onto main before merging it.";
const FILLER = "Some background on the design, at length. ".repeat(30).trim();
const settings = (contextFileTokens = 8000) => mergeContext([{ contextFileTokens }]);
const filesOf = (contents) => contents.map((content, index) => ({ path: `/${index}/AGENTS.md`, content }));
const fit = (contents, budget?) => fitContextFiles(filesOf(contents), settings(budget));
const sent = (contents, budget?) => fit(contents, budget).map((file) => file.sent);

describe("repeats", () => {
  test("are sent once, in the nearest file, whatever the titles, line ends and BOM", () => {
    const near = `# Near\n\n## git\n${RULE}\n`;
    expect(sent([`\uFEFF# Far\r\n\r\n## Git\r\n\r\n${RULE}\r\n\r\nOwn.`, near])).toEqual([
      "# Far\n\n## Git\n\n[Repeated below]\n\nOwn.",
      near,
    ]);
  });

  test.each([
    ["heading", `## Always\n${RULE}`, `## Never\n${RULE}`],
    ["title that forbids", `# Always\n${RULE}`, `# Never\n${RULE}`],
    ["outer heading", `## Web\n### Git\n${RULE}`, `## API\n### Git\n${RULE}`],
    ["underlined heading", `Web\n---\n\n${RULE}`, `API\n---\n\n${RULE}`],
    ["bold heading", `**Web**\n\nOne.\n\n${RULE}`, `**API**\n\nTwo.\n\n${RULE}`],
    ["lead-in", `Do this:\n\n${RULE}`, `Ask before this:\n\n${RULE}`],
    ["list's lead-in", `Do these.\n\n- ${RULE}`, `Ask first.\n\n- ${RULE}`],
    ["code block", `\`\`\`\`\na\n\`\`\`\n\n${RULE}\n\nb\n\`\`\`\``, `~~~\nc\n\n${RULE}\n\nd\n~~~\n\n${RULE}`],
  ])("are not repeats under another %s", (_name, ...contents) => {
    expect(sent(contents)).toEqual(contents);
  });
});

describe("over the budget", () => {
  test("the farthest file shrinks first, to true line ranges", () => {
    const far = `\uFEFFIntro.\r\n\r\n## Git\r\n\r\n${RULE}\r\n\r\n## Build\r\n${FILLER}\r\n\`\`\`\r\n## code\r\n\`\`\`\r\n`;
    const near = `## Git\n${RULE}\n\n${FILLER}`;
    const [digest, whole] = sent([far, near], 450);
    expect(digest.split("\n")).toEqual([
      expect.stringContaining("/0/AGENTS.md"),
      "[lines 1-1]",
      "## Git [lines 3-5]",
      "## Build [lines 7-11]",
    ]);
    expect(whole).toBe(near);
  });

  test.each([
    "Never push to main.",
    "You mustn’t touch\nthe vendor folder.",
    "禁止提交密钥。",
    "请勿修改：\n\n1. 生成的文件\n2. 锁文件",
    "### Do not\n\n- push\n\n- tag",
    "### Release\n#### Don'ts\nTagging by hand.",
    "**Never**\n\n- push\n- tag",
    "Do not run this:\n\n```sh\nmake clean\n\n- x\n```",
    "In production:\n- never restart\n  the database",
    "Rules:\n- Avoid:\n- globals",
    "Force pushes are banned.",
    "The team bans globals.",
    "### Never use tabs",
  ])("%j is kept", (rule) => {
    const [digest] = sent([`## Rules\n${FILLER}\n\n${rule}\n\n## Other\n${FILLER}`], 0);
    expect(digest.replace(/\n+/g, "\n")).toContain(rule.replace(/\n+/g, "\n"));
    expect(digest).not.toContain(FILLER);
  });

  test("a list keeps its lead-in and only the items that are rules", () => {
    const [digest] = sent([`## Rules\nIn tests:\n- ${FILLER}\n- Do not sleep.\n- Use factories.`], 0);
    expect(digest).toMatch(/\[lines 1-5]\nIn tests:\n- Do not sleep\.\n- Use factories\.\n$/);
  });

  test("any file splits without loss, and keeps a prohibition at any budget", () => {
    const line = fc.constantFrom(
      "",
      "",
      "# A",
      "## B",
      "### C",
      "```",
      "- item",
      "  more",
      "Lead:",
      "---",
      "**D**",
      FILLER,
    );
    const file = fc
      .tuple(fc.array(line), fc.array(line))
      .map(([a, b]) => [...a, "Never push to main.", ...b].join("\n"));
    fc.assert(
      fc.property(file, file, fc.nat(1500), (far, near, budget) => {
        expect(outline(far).flatMap(({ lines }) => lines)).toEqual(far.split("\n"));
        const [first, second] = sent([far, near], budget);
        expect(second).toContain("Never push to main.");
        expect(sent([far], budget)[0]).toContain("Never push to main.");
        expect(sent([far, near], budget)[0]).toBe(first);
      }),
      { seed: 6, numRuns: 500 },
    );
  });

  test("a worker gets the sections that bear on its task, once", () => {
    const file = `## Migrations\n${FILLER}\n## Money\nStripe sends webhooks.\n## 部署流程\n先构建。\n## How to test\n${FILLER}`;
    const ranges = (task) => relevantSections(fit([file], 0), task).map((text) => /:(\S+)]/.exec(text)?.[1]);
    const tasks = ["Migrate the users table", "Fix the Stripe webhook", "修改部署脚本", "How to rename it"];
    expect(tasks.map(ranges)).toEqual([["1-2"], ["3-4"], ["5-6"], []]);
    expect(relevantSections(fit([file]), tasks[0])).toEqual([]);
    const preface = prefaceWithSections(filesOf([file]), settings(0));
    expect([tasks[0], tasks[0], tasks[1]].map((task) => preface(task).length)).toEqual([1, 0, 1]);
  });
});

describe("pi's own parts", () => {
  const skill = (name, filePath, description = "Does it.") => ({ name, filePath, description });
  const xml = formatSkillsForPrompt([
    skill("a", "/s/a/SKILL.md", 'For <b> &amp; "$&"\nand more.'),
    skill("b", "/s/other/SKILL.md"),
    skill("c", "/s/c/SKILL.md"),
  ]);

  test("the list of skills keeps every name, description and path", () => {
    expect(listSkillsInMarkdown(xml).split("commands.\n\n")[1]).toBe(
      'At /s/<name>/SKILL.md:\n- a: For <b> &amp; "$&" and more.\n- c: Does it.\n\nAt /s/other/SKILL.md:\n- b: Does it.',
    );
  });

  test("another format is left alone", () => {
    const odd = `${xml.replace("</location>", "</location>\n    <version>2</version>")}\nPi documentation (read only when asked):\n- x`;
    expect(shortenPiDocs(listSkillsInMarkdown(odd))).toBe(odd);
  });

  test("a second pass changes nothing, and files change together or not at all", async () => {
    const contextFiles = filesOf([`Costs $&.\n\n${RULE}`, RULE]);
    const edits = { ...(await planEdits({ cwd: "/", contextFiles }, settings(), () => {})), addition: "Preloaded." };
    const [far, near] = contextFiles.map(({ path, content }) => `## ${path}\n\n${content}\n\n`);
    const once = editText(far + near + xml, edits);
    expect(once).toContain("Costs $&.\n\n[Repeated below]");
    expect(editText(once, edits)).toBe(once);
    expect(editText(far, edits)).toContain(RULE);
  });
});
