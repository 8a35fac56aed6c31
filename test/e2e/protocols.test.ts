import { describe, expect, test } from "vitest";
import { withCache } from "../provider/cache.ts";
import { blocksOf } from "../provider/request.ts";
import { bash, call, play, spawn, together } from "../provider/script.ts";
import { ANY_HOST, NEW } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

const thinker = (id, price, extra = {}) => model(id, price, { reasoning: true, contextWindow: 50_000, ...extra });
const freeWrites = (input) => ({ cost: { input, output: input * 8, cacheRead: input / 10, cacheWrite: 0 } });

/** Each provider's protocol and model. The new host's are flagged as its own catalogue flags their namesakes. */
function providersOf(host) {
  const flagged = (...flags) =>
    host === NEW ? { compat: Object.fromEntries(flags.map((flag) => [`supports${flag}`, true])) } : {};
  const gpt6 = thinker("gpt-6-sol", 2, flagged("ExplicitPromptCacheMode", "AdditionalTools", "MidConvoSystemMessages"));
  const gpt5 = thinker("gpt-5.4", 2, { ...freeWrites(2), step: 128 });
  return {
    anthropic: ["anthropic-messages", thinker("claude-opus-5", 5, flagged("MidConvoEffort", "MidConvoSystemMessages"))],
    completions: ["openai-completions", thinker("gpt-5.5", 4, { ...freeWrites(4), step: 2048 })],
    responses: ["openai-responses", host === NEW ? gpt6 : gpt5],
    google: ["google-generative-ai", thinker("gemini-3.1-pro", 1, { ...freeWrites(1), step: 2048 })],
  };
}

/** A tool large enough to be offered on demand, and a command that changes words in every later request. */
const EXTENSION = `export default (pi) => {
  pi.registerTool({
    name: "db_query", label: "db", description: "Queries the database. ".repeat(900),
    parameters: { type: "object", properties: { sql: { type: "string" } } },
    execute: async (_id, { sql }) => ({ content: [{ type: "text", text: "Ran " + sql }] }),
  });
  const words = [];
  const reword = (part) => {
    for (const [key, value] of Object.entries(part ?? {})) {
      if (typeof value === "object") reword(value);
      else if (typeof value === "string") for (const word of words) if (value.includes(word)) part[key] += "!";
    }
  };
  pi.registerCommand("reword", { handler: async (word) => void words.push(word) });
  pi.on("before_provider_request", ({ payload }) => (reword(payload), payload));
};`;

const FILES = {
  "sum.js": "export function sum(a, b) {\n  return a - b;\n}\n",
  "small.txt": "filler and some more words on its line\n".repeat(150),
  "large.txt": "filler and some more words on its line\n".repeat(290).replaceAll("line", "line".repeat(15)),
  "AGENTS.md": "Keep each function short, and give it a name that says what it does. ".repeat(60),
};

/** Fills the optional arguments as OpenAI's models do. */
const blank = (value, ...keys) => Object.fromEntries(keys.map((key) => [key, value]));
const SPAWN_OPTIONS = ["mode", "role", "resume", "background", "isolate"];
const blankCalls = (value) => [
  call("semble_search", { query: "sum", ...blank(value, "path", "top_k", "content") }),
  call("semble_find_related", { file_path: "sum.js", line: 1, ...blank(value, "path", "top_k") }),
  call("git_read", { action: "log", ...blank(value, "rev", "path", "offset") }),
  call("diff", blank(value, "from", "to", "path", "staged", "offset")),
  call("task", { action: "list", ...blank(value, "steps", "step", "status") }),
  call("scratchpad", { action: "list", ...blank(value, "key", "value") }),
];

const read = (path) => call("read", { path });
const SESSIONS = {
  trunk: [
    together(...blankCalls(null), ...blankCalls("")),
    spawn("write", "Fix sum", { tier: "low", ...blank(null, ...SPAWN_OPTIONS) }),
    spawn("write", "Read a lot", { tier: "low", ...blank("", ...SPAWN_OPTIONS) }),
    spawn("write", "Check it", { resume: "w1" }),
    spawn("write", "Say what you found", { resume: "w1" }),
    spawn("write", "Check it harder", { resume: "w1", tier: "medium" }),
    together(
      spawn("write", "Run out of quota", { tier: "low", mode: "fork_full" }),
      spawn("read", "Review it", { tier: "high", mode: "fork_full" }),
    ),
    { text: "All done." },
  ],
  w1: [
    together(
      call("search_tools", { query: "database" }),
      call("execute_tool", { id: "db_query", params: { sql: "x" } }),
    ),
    { text: "Editing.", ...call("edit", { path: "sum.js", edits: [{ oldText: "a - b", newText: "a + b" }] }) },
    { text: "Fixed sum." },
    ...[read("sum.js"), { thinking: "Only a thought." }, { text: "It adds." }],
    ...[read("sum.js"), { text: "It still adds." }],
  ],
  w2: [
    call("write", { path: "notes.txt", content: FILES["small.txt"] }),
    ...Array(19).fill(read("small.txt")),
    ...Array(4).fill(read("large.txt")),
    { text: "Read it all." },
  ],
  w3: [
    together(bash("echo once >> count"), read("sum.js")),
    { error: { status: 429, message: "You exceeded your current quota" } },
    ...[bash("cat count"), { text: "Finished elsewhere." }],
  ],
  w4: [read("sum.js"), { text: "Looks right." }],
};

const hasThought = ({ body, sent }) =>
  body.messages.some(({ content }) => blocksOf(content).some(({ type }) => type === "thinking")) ||
  JSON.stringify(sent).includes("reasoning_content");

describe.each(ANY_HOST)("other providers on the $name host", (host) => {
  const providers = providersOf(host);
  const names = Object.keys(providers);
  const rotations = names.map((_, index) => [0, 1, 2].map((offset) => names[(index + offset) % names.length]));

  test.each(rotations)("the trunk on %s, its workers on %s, falling back to %s", async (...used) => {
    const [high, low, medium] = used.map((name) => providers[name][1]);
    const [highName, lowName, mediumName] = used.map((name) => `${name}/${providers[name][1].id}`);
    const steps = play(SESSIONS);
    const cache = withCache([high, low, medium], async (request) =>
      request.tools?.length ? { thinking: "A thought.", ...(await steps(request)) } : { text: "The summary." },
    );
    const pi = await setUp(host, {
      script: cache.answer,
      files: FILES,
      git: true,
      env: { PI_SEMBLE_ENGINE: "embedded", PI_CACHE_RETENTION: "long" },
      settings: {
        defaultProvider: used[0],
        defaultModel: high.id,
        defaultThinkingLevel: "low",
        compaction: { reserveTokens: 1000 },
      },
      agent: {
        "model-routing.json": { high: highName, medium: mediumName, low: lowName },
        "tools.json": { writeExtra: ["+db_query"] },
        "extensions/extra.ts": EXTENSION,
      },
    });
    const served = used.map((name) => {
      const [api, { step, ...one }] = providers[name];
      return [name, { baseUrl: pi.provider.url, api, apiKey: "key", models: [one] }];
    });
    writeFiles(pi.agentDir, { "models.json": { providers: Object.fromEntries(served) } });

    const rpc = startRpc(pi);
    await rpc.prompt(`Fix sum, the oldest function. ${"It matters. ".repeat(200)}`);
    // Claude would refuse its earlier thinking after either change.
    const changes =
      used[0] === "anthropic" ? {} : { tools: "Read the contents of a file", system: "[ORCHESTRATOR MODE]" };
    for (const words of Object.values(changes)) {
      await rpc.command(`/reword ${words}`);
      await rpc.prompt("Go on.");
    }
    await rpc.command("/cost json");
    const report = JSON.parse(rpc.notices().at(-1));
    await rpc.quit();

    const [w1, w2, w3, w4] = ["w1", "w2", "w3", "w4"].map((id) => pi.requests(id).filter(({ tools }) => tools.length));
    const modelsOf = (requests) => requests.map((request) => request.model);
    const cachedIn = (request) => cache.usages.get(request).cache_read_input_tokens;
    const causesIn = (session) => report.misses.filter((miss) => miss.session === session).map(({ cause }) => cause);
    const reports = pi
      .results()
      .slice(12)
      .map(({ text }) => text);
    expect(pi.provider.problems).toEqual([]);

    // Blank arguments count as left out.
    expect(
      pi
        .results()
        .slice(0, 12)
        .filter(({ isError, text }) => isError || /null|must|Validation/.test(text)),
    ).toEqual([]);
    expect(pi.results()[0].text).toContain("a - b");

    // The main job, with tools on demand, in the fixed order.
    expect(pi.read("sum.js")).toContain("a + b");
    const conclusions = [
      "Fixed sum.",
      "Read it all.",
      "empty answer",
      "It adds.",
      "It still adds.",
      "Finished elsewhere.",
      "Looks right.",
    ];
    expect(reports).toEqual(conclusions.map((text) => expect.stringContaining(text)));
    expect(w1[1].results.map(({ text }) => text)).toEqual([expect.stringContaining("db_query:"), "Ran x"]);
    expect(w1[0].tools).toEqual(["read", "bash", "edit", "write", ...w1[0].tools.slice(4).sort()]);
    expect(w1[0].tools).not.toContain("db_query");
    expect([pi.requests()[1], w1[1], w3.at(-1)].map(hasThought)).toEqual([true, true, true]);

    // Inheritance, fallback and resuming.
    expect(
      [w1[0], w3[0], w4[0]].map(({ text }) => [text.includes("the oldest function"), text.includes("a - b")]),
    ).toEqual([
      [true, false],
      [true, true],
      [true, true],
    ]);
    expect(modelsOf(w1)).toEqual([...Array(6).fill(low.id), medium.id, medium.id]);
    expect(w1.at(-1).text).toContain("Ran x");
    expect(modelsOf([...w3, ...w4])).toEqual([low.id, low.id, medium.id, medium.id, high.id, high.id]);
    expect(w3.at(-1).results[0].text.trim()).toBe("once");

    // Masking and compaction inside a tool loop, which are all that breaks its cache.
    const edits = findBreaks(w2).map((at) => (w2[at].text.includes("The summary.") ? "compaction" : "masking"));
    expect(edits).toEqual(["masking", "compaction"]);
    expect(causesIn("w2")).toEqual(edits);
    expect(causesIn("trunk")).toEqual(Object.keys(changes));

    // The next worker reads the first one's prefix, and a resumed worker its own.
    expect(w1[0].system).toContain("Keep each function short");
    expect(cachedIn(w2[0])).toBeGreaterThan(2000);
    expect(cachedIn(w1[3])).toBeGreaterThanOrEqual(cachedIn(w2[0]));
    // Claude's thinking is dropped, since the prompt that it is bound to may have changed.
    if (used[1] !== "anthropic") expect(findBreaks(w1.slice(0, 5))).toEqual([]);

    // Workers that run at once do not crowd one key.
    const [firstKey, keyOfW3, keyOfW4] = [w1, w3, w4].map(([{ sent }]) => sent.prompt_cache_key);
    expect(keyOfW3).toBe(firstKey);
    if (keyOfW3 && keyOfW4) expect(keyOfW4).not.toBe(keyOfW3);

    const billed = report.models.map(({ id, cost }) => [id.split("/")[1], expect.closeTo(cost, 9)]);
    expect(cache.bills).toEqual(Object.fromEntries(billed));
  });

  test("with openAiCache off, a request to OpenAI has pi's own key and no mark", async () => {
    const [api, { step, ...gpt }] = providers.responses;
    const pi = await setUp(host, {
      script: play({ trunk: [spawn("read", "One"), spawn("read", "Two")] }),
      agent: { "subagent.json": { context: { openAiCache: false } } },
      settings: { defaultProvider: "gpt", defaultModel: gpt.id },
    });
    const served = { gpt: { baseUrl: pi.provider.url, api, apiKey: "key", models: [gpt] } };
    writeFiles(pi.agentDir, { "models.json": { providers: served } });
    await pi.run("Go.");
    const bodies = ["trunk", "w1", "w2"].map((session) => pi.requests(session)[0].sent);
    expect(new Set(bodies.map((body) => body.prompt_cache_key)).size).toBe(3);
    expect(JSON.stringify(bodies)).not.toMatch(/prompt_cache_breakpoint|cache_control/);
  });
});
