import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { describe, expect, onTestFinished, test } from "vitest";
import { blocksOf } from "../provider/request.ts";
import { call, play, spawn } from "../provider/script.ts";
import { HOSTS, PACKAGES, ROOT } from "../support/hosts.ts";
import { findBreaks } from "../support/prefix.ts";
import { startRpc } from "../support/rpc.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { readSession } from "../support/session-file.ts";
import { setUp, testOnce } from "../support/setup.ts";

const toolExtension = (name) => `export default (pi) => pi.registerTool({
  name: "${name}", label: "${name}", description: "Does ${name}.", parameters: { type: "object", properties: {} },
  promptSnippet: "Snippet of ${name}", promptGuidelines: ["Guideline of ${name}."],
  execute: async () => ({ content: [{ type: "text", text: "ok" }] }),
});`;

/** Changes a part of every request, from when the file "meddle" names it. `/later` moves the clock on. */
const MEDDLER = `import { readFileSync } from "node:fs";
export default (pi) => {
  pi.on("before_provider_request", (event) => {
    const payload = structuredClone(event.payload);
    const parts = readFileSync("meddle", "utf8");
    if (parts.includes("tools")) payload.tools[0].description += parts.match(/tools/g).join();
    if (parts.includes("system")) payload.system[0].text += parts.match(/system/g).join();
    if (parts.includes("history")) payload.messages[0].content = "Something else.";
    return payload;
  });
  pi.registerCommand("later", { handler: async () => {
    const now = Date.now;
    Date.now = () => now() + 600_000;
  } });
};`;

const unmarked = (value) => JSON.stringify(value, (key, inner) => (key === "cache_control" ? undefined : inner));
const blocksIn = ({ body }) => body.messages.flatMap(({ content }) => blocksOf(content));
const marksIn = (request) => blocksIn(request).flatMap((block, index) => (block.cache_control ? index : []));

/** Adds the usage of a cache that holds each session's last request, for as far as the next one repeats it. */
function withCache(script) {
  const held = new Map();
  const tokensOf = (parts) => parts.reduce((sum, part) => sum + Math.ceil(part.length / 4), 0);
  async function answer(request) {
    if (request.tools.length === 0) return { text: "Summary." };
    const parts = [request.model, request.body.tools, request.body.system, ...blocksIn(request)].map(unmarked);
    const before = held.get(request.worker?.id) ?? [];
    held.set(request.worker?.id, parts);
    const firstNew = parts.findIndex((part, index) => part !== before[index]);
    const [read, written] = [tokensOf(parts.slice(0, firstNew)), tokensOf(parts.slice(firstNew))];
    request.lost = Math.min(tokensOf(before), read + written) - read;
    const cache = { cache_read_input_tokens: read, cache_creation_input_tokens: written };
    return { ...(await script(request)), usage: { input_tokens: 0, output_tokens: 10, ...cache } };
  }
  return { answer, expire: () => held.clear() };
}

async function missesOf(rpc) {
  await rpc.command("/cost json");
  return JSON.parse(rpc.notices().at(-1)).misses;
}

/** Serves OpenAI's chat protocol on loopback, and reports no caching. */
async function startOpenAi() {
  const bodies = [];
  const server = createServer(async (incoming, response) => {
    bodies.push(await json(incoming));
    const choices = [{ index: 0, delta: { content: "Done." }, finish_reason: "stop" }];
    const usage = { prompt_tokens: 9000, completion_tokens: 1 };
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(`data: ${JSON.stringify({ choices, usage })}\n\ndata: [DONE]\n\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { bodies, baseUrl: `http://127.0.0.1:${server.address().port}` };
}

describe.each(HOSTS)("the cache on the $name host", (host) => {
  test("a long session only grows, but for masking and compaction, whatever order extensions load in", async () => {
    const reads = Array(32).fill(call("read", { path: "filler.txt" }));
    const openAi = await startOpenAi();
    const pi = await setUp(host, {
      extensions: [],
      files: {
        "filler.txt": "filler and some more words on its line\n".repeat(200),
        "alpha.ts": toolExtension("alpha"),
        "zulu.ts": toolExtension("zulu"),
      },
      agent: { "tools.json": { common: ["+alpha", "+zulu"] } },
      settings: { compaction: { keepRecentTokens: 2000 } },
      script: withCache(
        play({
          trunk: [
            ...[spawn("write", "One"), spawn("write", "Two"), "First."],
            ...[...reads, "Second."],
            ...[spawn("write", "Three"), "Third."],
          ],
          w1: reads,
        }),
      ).answer,
    });
    const loading = (...paths) => paths.flatMap((path) => ["-e", path]);
    const [alpha, zulu] = [join(pi.cwd, "alpha.ts"), join(pi.cwd, "zulu.ts")];
    let rpc = startRpc(pi, loading(zulu, ROOT, alpha));
    await rpc.prompt("Delegate.");
    await rpc.prompt("Read.");
    await rpc.quit();

    const { providers } = JSON.parse(pi.read("../home/.pi/agent/models.json"));
    providers.open = { baseUrl: openAi.baseUrl, api: "openai-completions", apiKey: "key", models: [model("chat")] };
    writeFiles(pi.agentDir, { "models.json": { providers } });
    rpc = startRpc(pi, ["--continue", ...loading(alpha, zulu, ROOT)]);
    await rpc.prompt("Delegate again.");
    await rpc.send("compact");
    await rpc.prompt("Go on.");
    await rpc.prompt("And on.");
    await rpc.send("set_model", { provider: "open", modelId: "chat" });
    await rpc.prompt("Elsewhere.");
    await rpc.prompt("Still there.");
    const misses = await missesOf(rpc);
    await rpc.quit();

    const stored = readSession(pi.agentDir);
    const sent = (session) => pi.requests(session).filter(({ tools }) => tools.length > 0);
    for (const [session, entries] of Object.entries({ trunk: stored.trunk, w1: stored.branch("w1") })) {
      const requests = sent(session);
      const edits = new Map();
      let step = 0;
      for (const entry of entries) {
        if (entry.message?.role === "assistant") step++;
        if (entry.type === "compaction") edits.set(step, "compaction");
        if (entry.customType === "subagent-mask" && step < requests.length && !edits.has(step))
          edits.set(step, "masking");
      }
      expect([...edits.values()]).toContain("masking");
      expect(findBreaks(requests), session).toEqual([...edits.keys()]);
      expect(misses.filter((miss) => miss.session === session).map(({ cause, tokens }) => [cause, tokens])).toEqual(
        [...edits].map(([at, cause]) => [cause, requests[at].lost]),
      );
      expect(entries.filter(({ customType }) => customType === "subagent-cache")).toHaveLength(1 + edits.size);

      const [batch] = edits.keys();
      const { lastCall } = entries.find(({ customType }) => customType === "subagent-mask").data;
      expect(requests.length).toBeGreaterThanOrEqual(batch + 2);
      for (const request of requests.slice(batch, batch + 2)) {
        expect(blocksIn(request).find((block) => block.tool_use_id === lastCall)).toHaveProperty("cache_control");
        expect(marksIn(request).at(-1)).toBe(blocksIn(request).length - 1);
      }
    }
    expect(misses.at(-1).cause).toBe("compaction");

    const [trunk, w1, w2, w3] = ["trunk", "w1", "w2", "w3"].map((session) => sent(session)[0]);
    for (const { tools, system, body } of [trunk, w1]) {
      const rest = tools.filter((name) => !["read", "bash", "edit", "write"].includes(name));
      expect(rest).toEqual(rest.toSorted());
      expect(system).toMatch(/Snippet of alpha.*Snippet of zulu.*Guideline of alpha.*Guideline of zulu/s);
      expect(body.tools.flatMap((tool) => (tool.cache_control ? tool.name : []))).toEqual(["zulu"]);
    }
    const headOf = ({ body }) => JSON.stringify([body.tools, body.system]);
    for (const [earlier, later] of [
      [w1, w2],
      [w2, w3],
    ]) {
      expect(headOf(later)).toBe(headOf(earlier));
      const inherited = earlier.body.messages[0].content;
      expect(marksIn(earlier)).toEqual([inherited.length - 1, blocksIn(earlier).length - 1]);
      expect(unmarked(blocksIn(later).slice(0, inherited.length))).toBe(unmarked(inherited));
    }

    expect(openAi.bodies.map(({ tools }) => tools.map((tool) => tool.function.name))).toEqual([
      trunk.tools,
      trunk.tools,
    ]);
    expect(JSON.stringify(openAi.bodies)).not.toContain("cache_control");
  });

  testOnce(host)("/cost names each miss and its price, in a worker and after a restart too", async () => {
    const meddleNext = (parts) => () => {
      meddle(parts);
      return call("read", { path: "meddle" });
    };
    const cache = withCache(play({ trunk: [spawn("write", "Work")], w1: [meddleNext("tools"), meddleNext("")] }));
    const pi = await setUp(host, {
      extensions: [PACKAGES.subagent],
      models: [model("main"), model("cheap", 1)],
      files: { meddle: "", "meddler.ts": MEDDLER },
      agent: { "subagent.json": { context: { toolOrder: false } } },
      script: cache.answer,
    });
    const meddle = (parts) => writeFiles(pi.cwd, { meddle: parts });
    const last = ["-e", join(pi.cwd, "meddler.ts")];
    let rpc = startRpc(pi, last);
    await rpc.prompt("Delegate.");
    await rpc.prompt("Many words. ".repeat(1000));
    expect(pi.requests()[0].tools.indexOf("task")).toBeLessThan(pi.requests()[0].tools.indexOf("diff"));
    for (const parts of ["tools", "tools system", "tools system history"]) {
      meddle(parts);
      await rpc.prompt("Go on.");
      await rpc.prompt("And on.");
    }
    await rpc.quit();

    meddle("tools system system history");
    rpc = startRpc(pi, ["--continue", ...last]);
    await rpc.prompt("Again.");
    await rpc.send("set_model", { provider: "scripted", modelId: "cheap" });
    await rpc.prompt("Cheaper.");
    await rpc.command("/later");
    cache.expire();
    await rpc.prompt("Later.");

    const misses = await missesOf(rpc);
    expect(misses.map(({ session, cause }) => `${session} ${cause}`)).toEqual([
      ...["w1 tools", "w1 tools", "trunk tools", "trunk system", "trunk history"],
      ...["trunk system", "trunk model", "trunk expired"],
    ]);
    const lost = pi.provider.requests.flatMap(({ lost }) => lost || []);
    expect(misses.slice(0, -1).map(({ tokens }) => tokens)).toEqual(lost);
    for (const { model, tokens, cost } of misses) {
      expect(cost).toBeCloseTo((tokens * (model === "scripted/cheap" ? 1 : 5) * (1.25 - 0.1)) / 1e6, 9);
    }
    await rpc.command("/cost details");
    expect(rpc.notices().at(-1)).toMatch(/Cache misses +extra +tokens\n \d\d:\d\d w1: the tools changed +\$0\.0\d\d /);
    await rpc.quit();
  });
});
