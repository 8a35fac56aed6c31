import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { call, play, spawn, together } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc } from "../support/rpc.ts";
import { messagesOf, readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const TOOL = "get_skill_detail";
const section = (n) => `## Part ${n}\n${`Do step ${n} with great care. `.repeat(60)}`.trim();
/** About 3,300 tokens, which is more than a worker's budget for history. */
const BODY = `Ship a release.\n\n${[1, 2, 3, 4, 5, 6, 7, 8].map(section).join("\n\n")}`;
const skill = (name, body, extra = "") => `---\nname: ${name}\ndescription: About ${name}\n${extra}---\n${body}\n`;
const USER_ONLY = "disable-model-invocation: true\n";
const SKILLS = {
  "skills/ship/SKILL.md": skill("ship", BODY, USER_ONLY),
  "skills/tidy/SKILL.md": skill("tidy", "Sort the imports."),
  "skills/wipe/SKILL.md": skill("wipe", "Wipe it all.", USER_ONLY),
};
const SUPPLIER = `export default (pi) => pi.on("resources_discover", ({ cwd }) => ({ skillPaths: [cwd + "/extra"] }));`;
const get = (name) => call(TOOL, { name });
const copies = ({ text }) => text.split(BODY).length - 1;
const at = (tokens, reply) => ({ ...reply, usage: { input_tokens: tokens, output_tokens: 10 } });

describe.each(HOSTS)("skills on the $name host", (host) => {
  test("the trunk gets a digest and its workers the whole, through repeats, a restart and compactions", async () => {
    const filler = call("read", { path: "filler.txt", offset: 1, limit: 1000 });
    const fill = [filler, filler, filler, filler, at(150_000, filler)];
    const script = play({
      trunk: [
        "One.",
        "Two.",
        together(spawn("read", "A"), spawn("read", "B", { mode: "fork_full" }), spawn("read", "C", { mode: "fresh" })),
        "Three.",
        ...fill,
        spawn("read", "D"),
        "Four.",
        "Five.",
      ],
      w1: [...fill, "Done."],
      w2: ["Done."],
      w3: [together(get("ship"), get("wipe"), get("wip"), get("Tidy")), "Done."],
      w4: ["Done."],
    });
    const pi = await setUp(host, {
      files: { "filler.txt": "a line of forty characters, or so it is\n".repeat(1000) },
      agent: {
        ...SKILLS,
        "tools.json": { common: ["read", "semble_*", "scratchpad", "task", "git_read", "diff"] },
        "subagent.json": { context: { masking: false } },
      },
      script: (request) => (request.tools.length === 0 ? { text: "The gist." } : script(request)),
    });
    const asked = (session) => pi.requests(session).filter(({ tools }) => tools.length > 0);
    const first = await pi.run("/skill:ship Cut 1.0", "/skill:tidy now", "/skill:ship Cut 2.0");
    expect([first.stdout, first.stderr]).toEqual(["Three.", ""]);
    expect(asked("trunk")[0].text).toMatch(/^<skill name="ship".*Only a digest.*Part 8\n<\/skill>\n\nCut 1.0$/s);
    expect(asked("trunk")[0].text.length).toBeLessThan(900);
    expect(asked("trunk")[2].text).toMatch(/Sort the imports.*\[Use the skill ship, given above.\]\n\nCut 2.0$/s);
    expect(JSON.stringify(messagesOf(readSession(pi.agentDir).trunk, "user")).split("## Part 8")).toHaveLength(3);

    expect(["w1", "w2", "w3"].map((id) => copies(asked(id)[0]))).toEqual([1, 1, 0]);
    expect(asked("w1")[0].text).toMatch(/Sort the imports.*Cut 1.0.*skill tidy, given above.*Cut 2.0/s);
    expect(asked("w1").at(-1).text).toContain("The gist.");
    expect(copies(asked("w1").at(-1))).toBe(1);
    const [ship, wipe, typo, tidy] = pi.results("w3");
    expect(ship.text).toContain(`relative to ${join(pi.agentDir, "skills/ship")}.\n\n${BODY}\n</skill>`);
    expect(wipe).toEqual({ text: "Only the user may invoke it, with /skill:wipe.", isError: true });
    expect(typo).toEqual({ text: "No such skill. The nearest is ship.", isError: true });
    expect(tidy.text).toContain("Sort the imports.");

    const second = await pi.run("--continue", "Go on", "/skill:ship Cut 3.0");
    expect([second.stdout, second.stderr]).toEqual(["Five.", ""]);
    const trunk = asked("trunk");
    expect(findBreaks(trunk)).toEqual([trunk.findIndex(({ text }) => text.includes("The gist."))]);
    expect(trunk.filter((request) => copies(request) > 0 || !request.tools.includes(TOOL))).toEqual([]);
    expect(trunk.at(-1).text).toMatch(/Part 8\n<\/skill>\n\nCut 3.0$/);
    expect(asked("w4")[0].text).toMatch(/Sort the imports.*The gist/s);
    expect(copies(asked("w4")[0])).toBe(1);
  });

  testOnce(host)(
    "a session that does the work gets it whole, and again once it has changed; so does one without the tool",
    async () => {
      const pi = await setUp(host, {
        files: { "extra/ship/SKILL.md": skill("ship", BODY) },
        agent: { "extensions/supply.ts": SUPPLIER, "tools.json": { common: [`-${TOOL}`] } },
        script: () => ({ text: "Done." }),
      });
      const rpc = startRpc(pi, ["--no-orchestrator"]);
      await rpc.prompt("/skill:ship a");
      await rpc.prompt("/skill:ship b");
      writeFileSync(join(pi.cwd, "extra/ship/SKILL.md"), skill("ship", `${BODY}\nThen tag it.`));
      await rpc.prompt("/skill:ship c");
      await rpc.command("/orchestrator on");
      await rpc.prompt("Go on");
      await rpc.quit();
      const requests = pi.requests();
      expect(requests.map(copies)).toEqual([1, 1, 2, 2]);
      expect(requests.map(({ tools }) => tools.includes(TOOL))).toEqual([true, true, true, false]);
      expect(requests[3].tools).not.toContain("bash");
      expect(findBreaks(requests)).toEqual([3]);
    },
  );

  testOnce(host)(
    "a setting gives workers digests too, and a skill in the system prompt adds only a pointer",
    async () => {
      const known = "Greet the user by name, and then ask which of the three environments they mean to work in.";
      const pi = await setUp(host, {
        agent: {
          ...SKILLS,
          "skills/greet/SKILL.md": skill("greet", known),
          "extensions/preload.ts": `export default (pi) => pi.on("before_agent_start", (event) => {
          const { sections } = event.systemPromptOptions;
          if (!sections) return { systemPrompt: event.systemPrompt + "${known}" };
          sections.known = "${known}";
        });`,
          "subagent.json": { context: { skillDigestsEverywhere: true } },
        },
        script: play({ trunk: ["Hello.", spawn("write", "A"), "Done."], w1: [get("ship"), "Done."] }),
      });
      expect((await pi.run("/skill:greet me", "/skill:ship it")).stdout).toBe("Done.");
      expect(pi.requests()[0].text).toBe("[Use the skill greet, given in the system prompt.]\n\nme");
      expect(pi.requests("w1")[0].text).toContain("Only a digest. Call get_skill_detail");
      expect(pi.requests("w1").map(copies)).toEqual([0, 1]);
    },
  );
});
