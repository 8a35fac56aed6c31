// Differences between the two versions of pi that no test of a larger behaviour meets.
import { describe, expect, test } from "vitest";
import { bash, play, spawn } from "../provider/script.ts";
import { HOSTS } from "../support/hosts.ts";
import { model, writeFiles } from "../support/scratch.ts";
import { setUp } from "../support/setup.ts";

/** Claude may answer in several blocks of text, and the scripted provider sends only one. This splits it, for the worker. */
const SPLIT_ANSWERS = `export default (pi) => pi.on("context", ({ messages }) => {
  if (!messages.some(({ role, content }) => role !== "assistant" && JSON.stringify(content ?? "").includes("Mend it"))) return;
  for (const { role, content } of messages) {
    if (role === "assistant" && content[0].text === "One. Two.")
      content.splice(0, 1, { type: "text", text: "One." }, { type: "text", text: "Two." });
  }
  return { messages };
});`;

describe.each(HOSTS)("on the $name host", (host) => {
  test("a worker on OpenAI inherits an answer of two blocks, outlives an overflow, and names a killed command", async () => {
    const overflow = { error: { status: 400, message: "Your input exceeds the context window of this model" } };
    const steps = play({
      trunk: ["One. Two.", spawn("write", "Mend it", { mode: "fork_full" })],
      w1: [bash("seq 500"), overflow, bash("kill -9 $$"), "Recovered."],
    });
    const pi = await setUp(host, {
      script: (request) => (request.tools?.length ? steps(request) : { text: "The gist." }),
      settings: { defaultProvider: "gpt", defaultModel: "gpt-5.4", compaction: { keepRecentTokens: 100 } },
      agent: { "extensions/split.ts": SPLIT_ANSWERS },
    });
    const gpt = { baseUrl: pi.provider.url, api: "openai-responses", apiKey: "key", models: [model("gpt-5.4")] };
    writeFiles(pi.agentDir, { "models.json": { providers: { gpt } } });
    await pi.run("Hello.", "Go.");

    const ids = pi.requests("w1")[0].sent.input.flatMap(({ type, id }) => (type === "message" && id) || []);
    expect([ids.length, new Set(ids).size]).toEqual([2, 2]);
    expect(pi.requests("w1").at(-1).text).toContain("The gist.");
    expect(pi.results()[0].text).toMatch(/^Recovered\.\n\n\[w1 done.*command .*: kill -9/s);
  });
});
