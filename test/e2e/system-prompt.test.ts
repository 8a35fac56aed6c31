import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, play, spawn } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";

const SHARED = "## Git\n\nRebase the branch onto main before merging it.\n";
const MIGRATIONS = `## Migrations\n\n${"Backfill in batches of a thousand rows. ".repeat(40).trim()}`;
const STYLE = `## Style\n\n${"Things are named as they seem. ".repeat(40)}\n\nNever use tabs.`;
const skill = (name) => `---\nname: ${name}\ndescription: Use for ${name} & more.\n---\nThe steps of ${name}.\n`;
const agent = (context) => ({
  "AGENTS.md": `\uFEFF${SHARED}\n${MIGRATIONS}\n\n${STYLE}\n`.replaceAll("\n", "\r\n"),
  "skills/deploy/SKILL.md": skill("deploy"),
  "skills/review/SKILL.md": skill("review"),
  "subagent.json": { context },
});
const files = { "AGENTS.md": `${SHARED}\nThe nearest file.\n` };
const appending = (text) =>
  `export default (pi) => pi.on("before_agent_start", (event) => ({ systemPrompt: event.systemPrompt + "\\n${text}" }));`;
const DROPS_A_SKILL = `export default (pi) => pi.on("before_agent_start", ({ systemPromptOptions: options }) => {
  if (options.sections) options.skills = options.skills.filter(({ name }) => name !== "review");
});`;
const count = (text, part) => text.split(part).length - 1;

describe.each(HOSTS)("the system prompt on the $name host", (host) => {
  const docsLine = `README.md, docs/ and examples/ in ${host.dir}\n`;

  test("is small and still, and a worker gets the sections for its task", async () => {
    const pi = await setUp(host, {
      files,
      agent: {
        ...agent({ contextFileTokens: 300, preloadSkills: ["deploy", "missing"] }),
        "extensions/later.ts": DROPS_A_SKILL,
      },
      script: play({
        trunk: [spawn("write", "Write a migration"), "One.", spawn("write", "Rename it")],
        w1: [call("read", { path: "AGENTS.md" })],
      }),
    });
    const { stderr } = await pi.run("First.", "Second.");

    const [trunk, w1, w2] = ["trunk", "w1", "w2"].map(pi.requests);
    expect([trunk.length, w1.length, w2.length], stderr).toEqual([4, 2, 1]);
    for (const requests of [trunk, [...w1, ...w2]]) {
      const { system } = requests[0];
      expect(new Set(requests.map((request) => request.system)).size).toBe(1);
      expect(system).toContain(docsLine);
      expect(system).toContain(`At ${join(pi.agentDir, "skills/<name>/SKILL.md")}:\n- deploy: Use for deploy & more.`);
      expect(system).toContain("## Migrations [lines 5-7]\n## Style [lines 9-13]\nNever use tabs.");
      expect(system).toContain(files["AGENTS.md"]);
      expect(["Rebase the", "The steps of deploy.\n</skill>"].map((part) => count(system, part))).toEqual([1, 1]);
      expect(system).not.toMatch(/Main documentation|<available_skills>|Backfill|steps of review/);
    }
    expect(trunk[0].system.includes("- review: ")).toBe(host.name === "old");
    expect(w1[0].text).toMatch(/^# The user's standing.*AGENTS.md:5-7]\n## Migrations.*# Task for w1/s);
    expect(w1[0].text).toContain(MIGRATIONS);
    expect(w1[0].text).not.toContain("Things are named");
    expect(w2[0].text).not.toContain("Backfill");
    expect(count(stderr, `rules: ${join(pi.agentDir, "AGENTS.md")}`)).toBe(1);
    expect(count(stderr, '"missing" is not preloaded')).toBe(1);
  });

  test("keeps what others add, before us or after, with the orchestrator loaded first", async () => {
    const pi = await setUp(host, {
      files: { ...files, "before.ts": appending("BEFORE"), "after.ts": appending("AFTER") },
      agent: agent({}),
      extensions: ["./before.ts", PACKAGES.orchestrator, PACKAGES.subagent, "./after.ts"],
      script: play({}),
    });
    await pi.run("Hello.");
    const [{ system }] = pi.requests();
    expect(system).toMatch(/- deploy: Use.*BEFORE.*ORCHESTRATOR.*AFTER/s);
    expect(system).toContain(docsLine);
    expect(system).not.toContain("- bash:");
    expect(["Rebase the", "Backfill"].map((part) => count(system, part))).toEqual([1, 40]);

    writeFiles(pi.agentDir, { "SYSTEM.md": "My own prompt." });
    await pi.run("Hello.");
    expect(pi.requests()[1].system).toMatch(/^My own prompt\..*\[Repeated below].*- deploy: Use/s);
    expect(pi.requests()[1].system).not.toContain("Pi documentation");
  });

  testOnce(host)("is pi's own with the switches off", async () => {
    const off = { shortPiDocs: false, markdownLists: false, dedupeContextFiles: false, digestContextFiles: false };
    const pi = await setUp(host, { files, agent: agent({ ...off, contextFileTokens: 0 }), script: play({}) });
    await pi.run("Hello.");
    const [{ system }] = pi.requests();
    expect(system).toMatch(/Main documentation.*Rebase the.*Backfill.*Rebase the.*<available_skills>/s);
  });
});
