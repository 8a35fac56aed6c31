// Writes the fixtures of the present format: one session from each host, made by the real pi, and its settings.
// Usage: npx tsx scripts/fixtures.ts test/fixtures/v2
import { existsSync, readFileSync } from "node:fs";
import { bash, call, play, spawn, together } from "../test/provider/script.ts";
import type { Reply, Script } from "../test/provider/types.ts";
import { FIXTURE_PROJECT, SCRATCH_ROOT } from "../test/support/fixtures.ts";
import { HOSTS, type Host, ROOT } from "../test/support/hosts.ts";
import { createScratch, type Files, writeFiles } from "../test/support/scratch.ts";
import { readSession } from "../test/support/session-file.ts";

const SETTINGS = {
  "tools.json": `{
  // Comments are part of the format.
  "version": 1,
  "common": ["-diff"],
  "readExtra": ["bash", "ls"],
  "writeExtra": ["+f*"],
  "mainExtra": ["+edit"]
}
`,
  "model-routing.json": `{ "high": "scripted/main:off", "medium": ["scripted/small", "scripted/main"], "low": [] }\n`,
  "subagent.json": `{
  "version": 1,
  "limits": { "steps": 6, "dollars": 2.5, "minutes": 30, "parallel": 2, "silence": 5 },
  "readOnly": "commands",
  "sandboxNetwork": false,
  "excludeExtensions": [],
  "context": { "keepSteps": 2, "compactAt": 10, "tokenizer": false, "truncate": { "bash": { "chars": 1000, "keep": "tail" } } }
}
`,
  "agents/scout.md": "---\nname: scout\ndescription: Finds things\ntools: Read\nmodel: small\n---\n\nTread softly.\n",
};

const usage = (read: number, written: number) => ({
  input_tokens: 10,
  output_tokens: 20,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
});
const read = call("read", { path: "notes.txt" });
/** Past the point at which the small model compacts, and a cache miss too. */
const crowded = (tokens: number): Reply => ({ ...call("read", { path: "a.txt" }), usage: usage(0, tokens) });

function createScript(): Script {
  const summaries = ["The trunk's gist.", "", "The scout's gist."];
  const sessions = play({
    trunk: [
      together(
        read,
        call("task", { action: "plan", steps: ["Rename", "Check", "收尾"] }),
        call("scratchpad", { action: "set", key: "old", value: "Stale" }),
      ),
      crowded(3500),
      together(
        call("scratchpad", { action: "delete", key: "old" }),
        bash("ls"),
        call("read", { path: "notes.txt", limit: 9 }),
      ),
      call("task", { action: "update", step: 2, status: "in_progress" }),
      "Planned.",
      spawn("write", "Rename one"),
      spawn("read", "Scout around", { role: "scout", mode: "fresh" }),
      spawn("read", "Fail"),
      spawn("write", "Add b", { isolate: true }),
      spawn("write", "Check it", { resume: "w1" }),
      spawn("read", "Run out of steps", { background: true }),
    ],
    w1: [
      together(
        call("edit", { path: "a.txt", edits: [{ oldText: "one", newText: "two" }] }),
        call("scratchpad", { action: "set", key: "name", value: "It is two now" }),
        call("task", { action: "update", step: 1, status: "done" }),
      ),
      "Renamed.",
      bash("exit 3"),
      "Checked.",
    ],
    w2: [read, crowded(3500), crowded(4500), "Scouted."],
    w3: [{ error: { status: 400, message: "Refused." } }],
    w4: [call("write", { path: "b.txt", content: "b\n" }), "Added."],
    w5: [bash("rm a.txt"), ...[1, 2, 3, 4].map((limit) => call("read", { path: "a.txt", limit })), "Half done."],
  });
  return async (request) => ({
    usage: usage(1500, 100),
    ...(request.tools.length === 0 ? { text: summaries.shift() } : await sessions(request)),
  });
}

async function record(host: Host): Promise<Files> {
  const pi = await createScratch(host, {
    ...FIXTURE_PROJECT,
    agent: SETTINGS,
    settings: { compaction: { keepRecentTokens: 1 } },
    script: createScript(),
  });
  try {
    await pi.run("--model", "scripted/small", "Plan the work.");
    await pi.run("--continue", "--model", "scripted/main", "/orchestrator on", "Do it.", "/workers undo w4");
    const { stdout } = await pi.run("--continue", "/cost json");
    if (pi.provider.problems.length > 0) throw new Error(pi.provider.problems.join("\n"));
    const session = readFileSync(readSession(pi.agentDir).file, "utf8")
      .replaceAll(pi.root, SCRATCH_ROOT)
      .replaceAll(host.dir, "/pi")
      .replaceAll(ROOT, "/extensions");
    return { [`${host.name}.jsonl`]: session, [`${host.name}-cost.json`]: `${JSON.stringify(JSON.parse(stdout))}\n` };
  } finally {
    pi.dispose();
  }
}

const [folder] = process.argv.slice(2);
if (!folder || existsSync(folder)) throw new Error("Name a new folder. A release's fixtures are never written again.");
const sessions = await Promise.all(HOSTS.map(record));
writeFiles(folder, Object.assign({}, ...sessions));
writeFiles(`${folder}/agent`, SETTINGS);
