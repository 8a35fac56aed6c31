// What differs from provider to provider: routers, logins, headers, price tiers and models that are not there.
import { describe, expect, test } from "vitest";
import { withCache } from "../provider/cache.ts";
import { bash, call, handOff, play, spawn } from "../provider/script.ts";
import { HOSTS, NEW, ROOT } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc, until } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp, testOnce } from "../support/setup.ts";

const steps = (count, step) => Array.from({ length: count }, (_, index) => step(index));
const FILLER = { "big.txt": "some words to fill a line\n".repeat(250) };
const readBig = () => call("read", { path: "big.txt" });

/** Serves the scripted provider under another name, with its first model as the session's. */
function serveAs(pi, provider, models, others = {}) {
  writeFiles(pi.agentDir, {
    "models.json": {
      providers: {
        [provider]: { baseUrl: pi.provider.url, api: "anthropic-messages", apiKey: "key", models },
        ...others,
      },
    },
    "settings.json": { ...pi.settings, defaultProvider: provider, defaultModel: models[0].id },
  });
}

const ROUTER = `export default (pi) => pi.registerVirtualModel({
  provider: "router", id: "auto", name: "Auto",
  route: (_request, ctx) => ({ model: ctx.modelRegistry.find("scripted", "main"), thinkingLevel: "off" }),
});`;

test("a router outlives its workers, which inherit, go on and keep their cache as on a real model", async () => {
  const pi = await setUp(NEW, {
    script: play({
      trunk: ["Noted.", handOff(), handOff(), "Still here."],
      w1: [...steps(12, () => bash("seq 200")), "One.", "Two."],
    }),
    agent: { "extensions/router.ts": ROUTER },
    settings: { defaultProvider: "router", defaultModel: "auto" },
  });
  const { stdout, exitCode } = await pi.run("The colour is blue.", "First.", "Second.", "And you?");
  expect([stdout, exitCode]).toEqual(["Still here.", 0]);
  const w1 = pi.requests("w1");
  expect(w1).toHaveLength(14);
  expect(w1[0].text).toContain("The colour is blue.");
  expect(findBreaks(w1)).toEqual([]);
  expect(JSON.stringify(w1[1].sent.messages[0])).toContain("cache_control");
});

test.each(HOSTS)("on OpenRouter, workers ask for the trunk's provider ($name)", async (host) => {
  const pi = await setUp(host, { script: play({ trunk: [spawn("read", "Look"), spawn("write", "Change")] }) });
  serveAs(pi, "openrouter", [model("main")]);
  await pi.run("Go.");
  const [trunk, w1, w2] = ["trunk", "w1", "w2"].map((session) => pi.requests(session)[0].headers["x-session-id"]);
  expect(w1).toMatch(/^[\w-]{36}$/);
  // The old host sends no such header of its own.
  expect([trunk, w2]).toEqual([host === NEW ? w1 : undefined, w1]);
});

test("a long retention that is stored with the provider's key counts, as it does for pi", async () => {
  const pi = await setUp(NEW, {
    script: play({ trunk: ["Hello."] }),
    agent: {
      "auth.json": { scripted: { type: "api_key", key: "key", env: { PI_CACHE_RETENTION: "long" } } },
      "extensions/lifetime.ts": `import { profileOf } from ${JSON.stringify(`${ROOT}/packages/session-subagent/src/cost/cache/profile.ts`)};
        export default (pi) => pi.on("agent_end", (_event, ctx) => console.error("lasts", profileOf(ctx.model).lifetimeMs));`,
    },
  });
  const { stderr } = await pi.run("Go.");
  expect(JSON.stringify(pi.requests()[0].sent)).toContain('"ttl":"1h"');
  expect(stderr).toContain("lasts 3600000");
});

test("after masking, a change of tools keeps the cache", async () => {
  const main = model("main", 5, {
    compat: { supportsMidConvoSystemMessages: true, supportsMidConvoToolChanges: true },
  });
  // It stops at the first batch, so that the next one is not due when the tools change.
  const untilMasked = ({ text }) => (text.includes("[Masked") ? { text: "Read." } : readBig());
  const cache = withCache([main], play({ trunk: steps(60, () => untilMasked) }));
  const pi = await setUp(NEW, {
    script: cache.answer,
    files: FILLER,
    models: [main],
    agent: {
      "subagent.json": { orchestrator: "off", context: { keepSteps: 2 } },
      "extensions/drop.ts": `export default (pi) => pi.registerCommand("drop", {
        handler: async () => pi.setActiveTools(pi.getActiveTools().filter((name) => name !== "write")) });`,
    },
  });
  await pi.run("Read.", "/drop", "Again.");
  const [before, after] = pi.requests().slice(-2);
  expect(before.text).toContain("[Masked");
  expect(after.body.messages.some(({ role }) => role === "system")).toBe(true);
  expect(findBreaks([before, after])).toEqual([]);
  expect(cache.usages.get(after).cache_read_input_tokens).toBeGreaterThan(
    cache.usages.get(before).cache_read_input_tokens,
  );
});

test("the trunk's cache is kept warm while a report is due from the background", async () => {
  // So small a prompt is not worth a refresh between runs, and is when a request is certain.
  const usage = { input_tokens: 5, output_tokens: 5, cache_creation_input_tokens: 12_000 };
  const refreshes = () => pi.requests().filter(({ sent }) => sent.max_tokens === 1);
  const script = play({
    trunk: [spawn("read", "Wait", { background: true }), { text: "Started.", usage }],
    w1: [() => until(() => refreshes().length > 0).then(() => ({ text: "Seen." }))],
  });
  const pi = await setUp(NEW, {
    script: (request) => (request.sent.max_tokens === 1 ? { text: "." } : script(request)),
    models: [model("main", 5, { promptCache: { short: 12 } })],
  });
  const rpc = startRpc(pi);
  await rpc.prompt("Go.");
  await until(() => pi.requests().some(({ text }) => text.includes("Seen.")));
  expect(refreshes()[0].text).not.toContain("Seen.");
});

describe.each(HOSTS)("providers on the $name host", (host) => {
  test("thinking is never sent as text: after masking or a summary, when inherited, or to another model", async () => {
    const thinking = "A private thought.";
    const script = play({
      trunk: [
        ...steps(34, readBig),
        spawn("read", "Look", { mode: "fork_full" }),
        spawn("read", "Again", { resume: "w1" }),
        spawn("read", "Once more", { resume: "w1", tier: "low" }),
        ...steps(3, readBig),
      ],
    });
    const pi = await setUp(host, {
      script: async (request) =>
        request.tools.length > 0 ? { thinking, ...(await script(request)) } : { text: "A summary." },
      files: FILLER,
      models: ["claude-opus-5-5", "claude-haiku-5-5"].map((id) => model(id, 5, { reasoning: true })),
      settings: { compaction: { keepRecentTokens: 2000 } },
      agent: { "subagent.json": { context: { keepSteps: 2 } } },
    });
    const rpc = startRpc(pi);
    await rpc.prompt("Go.");
    await rpc.send("compact");
    await rpc.prompt("Go on.");

    const [first, resumed, moved] = pi.requests("w1");
    expect([resumed.model, moved.model]).toEqual(["claude-opus-5-5", "claude-haiku-5-5"]);
    // A resumed worker inherits the history as masked as it first did.
    expect(first.text).toContain("[Masked");
    expect(resumed.text.startsWith(first.text)).toBe(true);
    expect(pi.requests().at(-1).text).toContain("A summary.");
    expect(JSON.stringify(pi.requests()[1].body)).toContain(thinking);
    expect(pi.provider.requests.filter(({ text }) => text.includes(thinking))).toEqual([]);
  });

  testOnce(host)("nor is thinking quoted in the summary of a branch", async () => {
    const back = `export default (pi) => pi.registerCommand("back", { handler: (_args, ctx) =>
      ctx.navigateTree(ctx.sessionManager.getBranch().find((entry) => entry.message?.role === "assistant").id, { summarize: true }) });`;
    const pi = await setUp(host, {
      script: () => ({ thinking: "A private thought.", text: "Said aloud." }),
      models: [model("claude-fable-5-2", 5, { reasoning: true })],
      agent: { "extensions/back.ts": back },
    });
    await pi.run("One.", "Two.", "/back");
    expect(pi.requests()[2].text).toContain("Said aloud.");
    expect(pi.requests()[2].text).not.toContain("A private thought.");
  });

  test("Copilot is told which requests the agent began", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [spawn("read", "Look"), spawn("read", "Later", { background: true }), "Started."],
        w2: [() => until(() => pi.requests()[2]).then(() => ({ text: "Seen." }))],
      }),
    });
    serveAs(pi, "github-copilot", [model("main")]);
    await pi.run("Go.");
    const initiators = (session) => pi.requests(session).map(({ headers }) => headers["x-initiator"]);
    expect(["trunk", "w1", "w2"].map(initiators)).toEqual([["user", "agent", "agent", "agent"], ["agent"], ["agent"]]);
  });

  test("with a login to Anthropic, pi's own prompt stays as it is, and no dollar is called notional", async () => {
    const pi = await setUp(host, {
      script: play({ trunk: [spawn("read", "Look")] }),
      agent: {
        "auth.json": {
          anthropic: { type: "oauth", access: "sk-ant-oat01-test", refresh: "none", expires: Date.now() + 1e9 },
        },
        "skills/tidy/SKILL.md": "---\nname: tidy\ndescription: Tidies up.\n---\nTidy.",
      },
    });
    serveAs(pi, "anthropic", [model("main")]);
    const { stdout } = await pi.run("Go.", "/cost json");
    for (const session of ["trunk", "w1"]) {
      expect(pi.requests(session)[0].system).toMatch(
        /Pi documentation \(read only when .*\n- Main documentation[\s\S]*<available_skills>/,
      );
    }
    expect(JSON.parse(stdout.split("\n")[0]).total).toMatchObject({ requests: 3, notional: false });
  });

  testOnce(host)(
    "a model that is missing, overloaded or down gives way, and the next worker does not try it first",
    async () => {
      const errors = {
        gone: [404, "model: gone"],
        barred: [400, "The requested model is not supported."],
        busy: [529, "Overloaded"],
        typo: [400, "typo is not a valid model ID"],
      };
      const script = play({ trunk: [spawn("read", "One", { tier: "low" }), spawn("read", "Two", { tier: "low" })] });
      const pi = await setUp(host, {
        script(request) {
          const [status, message] = errors[request.model] ?? [];
          return status ? { error: { status, message } } : script(request);
        },
        agent: {
          "model-routing.json": {
            low: ["scripted/gone", "scripted/barred", "scripted/busy", "scripted/typo", "local/down"],
          },
        },
      });
      // Nothing listens on a port that this test has just given up.
      const closed = await setUp(host, { script });
      closed.provider.close();
      const local = {
        baseUrl: closed.provider.url,
        api: "openai-completions",
        apiKey: "none",
        models: [model("down", 0)],
      };
      serveAs(
        pi,
        "scripted",
        ["main", ...Object.keys(errors)].map((id) => model(id)),
        { local },
      );
      await pi.run("Go.");
      expect(pi.requests("w1").map((request) => request.model)).toEqual(["gone", "barred", "busy", "typo", "main"]);
      expect(pi.results()[0].text).toMatch(/\[w1 done[\s\S]*Fell back from local\/down: Connection error/);
      expect(pi.requests("w2").map((request) => request.model)).toEqual(["main"]);
    },
  );

  test("only a role picks a dearer model than the user's, also after a restart", async () => {
    const pi = await setUp(host, {
      script: play({
        trunk: [
          spawn("write", "Fix the typo"),
          spawn("write", "Fix it", { tier: "high" }),
          spawn("read", "Think", { role: "deep" }),
          "Done.",
          spawn("write", "Fix it", { tier: "high" }),
        ],
      }),
      models: [
        model("claude-haiku-4-7", 1),
        model("claude-sonnet-4-7", 2),
        model("claude-opus-4-7", 4, {
          reasoning: true,
          thinkingLevelMap: { xhigh: "xhigh", max: "max" },
          compat: { forceAdaptiveThinking: true },
        }),
      ],
      agent: { "agents/deep.md": "---\nmodel: claude-opus-4-7:max\n---\nThink hard." },
    });
    const { stderr } = await pi.run("Go.", "/orchestrator max huge", "/orchestrator max Medium");
    expect(stderr).toMatch(/Unknown tier "huge".*\nNo new worker runs above the medium tier/);
    await pi.run("--continue", "Again.");
    const firsts = ["w1", "w2", "w3", "w4"].map((id) => pi.requests(id)[0]);
    expect(firsts.map((request) => request.model.split("-")[1])).toEqual(["haiku", "haiku", "opus", "haiku"]);
    expect(firsts[2].sent.output_config.effort).toBe(host === NEW ? "max" : "xhigh");
  });
});

test("a session is compacted before a dear price tier, by a request with a session id and the least thinking", async () => {
  const cost = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 };
  const tiers = [{ inputTokensAbove: 100_000, input: 5, output: 25, cacheRead: 0.5, cacheWrite: 6.25 }];
  const script = play({ trunk: steps(16, readBig) });
  const pi = await setUp(NEW, {
    script: (request) => (request.tools.length > 0 ? script(request) : { text: "A summary." }),
    files: { "big.txt": FILLER["big.txt"].repeat(4) },
    agent: { "subagent.json": { context: { masking: false } } },
  });
  const thinker = {
    reasoning: true,
    thinkingLevelMap: { off: null, minimal: null },
    compat: { forceAdaptiveThinking: true },
  };
  serveAs(pi, "opencode-go", [
    model("claude-haiku-5-5", 1, { ...thinker, contextWindow: 1e6, cost: { ...cost, tiers } }),
  ]);
  await pi.run("Go.");
  const summary = pi.requests().find(({ tools }) => tools.length === 0);
  expect(summary.headers["x-opencode-session"]).toMatch(/\w{8}/);
  expect(summary.sent.output_config.effort).toBe("low");
  expect(Math.max(...pi.requests().map(({ body }) => JSON.stringify(body).length / 4))).toBeLessThan(100_000);
});

test("a task that names an image goes to the cheapest model that sees, and inherits no more than its cheap tier holds", async () => {
  const cost = { input: 0.1, output: 0.5, cacheRead: 0.01, cacheWrite: 0.125 };
  const tiers = [{ inputTokensAbove: 100_000, input: 0.5, output: 2.5, cacheRead: 0.05, cacheWrite: 0.625 }];
  const talk = steps(5, () => "some words to fill a line\n".repeat(4000));
  const pi = await setUp(NEW, {
    script: play({ trunk: [...talk, spawn("write", "Fix logo.png", { mode: "fork_full" })] }),
    models: [
      model("main", 0.05, { input: ["text"], contextWindow: 1e6 }),
      model("claude-opus-5-6", 4),
      model("claude-haiku-5-5", 1, { contextWindow: 1e6, cost: { ...cost, tiers } }),
    ],
    agent: {
      "model-routing.json": {
        high: "scripted/main",
        medium: "scripted/claude-opus-5-6",
        low: "scripted/claude-haiku-5-5",
      },
    },
  });
  await pi.run(...steps(6, (index) => `Prompt ${index}.`));
  const [first] = pi.requests("w1");
  expect(first.model).toBe("claude-haiku-5-5");
  expect(JSON.stringify(first.body).length / 4).toBeLessThan(100_000);
});

test("a session that turns to an Anthropic login has had pi's own prompt from its start", async () => {
  const anthropic = { type: "oauth", access: "sk-ant-oat01-test", refresh: "none", expires: Date.now() + 1e9 };
  const pi = await setUp(NEW, { script: play({}), agent: { "auth.json": { anthropic } } });
  await pi.run("Go.");
  expect(pi.requests()[0].system).toContain("- Main documentation");
});
