// What happens in a recorded session. test/e2e/fixtures-releases.test.ts expects this of every recording, so only add to it.
import { bash, call, handOff, play, spawn, together } from "../test/provider/script.ts";
import type { Reply, Script } from "../test/provider/types.ts";

export const SETTINGS = {
  "tools.json": `{
  // Comments are part of the format.
  "version": 1,
  "common": ["-diff"],
  "readExtra": ["bash", "ls"],
  "writeExtra": ["+f*"],
  "mainExtra": ["+edit", "+grep"]
}
`,
  "model-routing.json": `{ "high": "scripted/main:off", "medium": ["scripted/mid", "scripted/main"], "low": [] }\n`,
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

/** The project's one commit. */
export const COMMITTED = {
  "a.txt": "one\n",
  "apart.txt": "before\n",
  "crlf.txt": "first\r\n",
  "draft.txt": "A draft\n",
  "notes.txt": "A line of notes that is long enough to be worth masking later.\n".repeat(40),
  "old.sh": "#!/bin/sh\necho old\n",
  "test.sh": "grep -q three a.txt && echo '1 passed in 0.01s' || { echo '1 failed in 0.01s'; exit 1; }\n",
  "title.txt": "Titel\n",
};
export const UNTRACKED = { "mine.txt": "The user's own\n" };
export const PERMISSIONS = { "old.sh": 0o755, "crlf.txt": 0o600 };

/** The arguments of each `pi -p`. The change of model leaves no cache to lose, so the trunk masks at once. */
export const RUNS = [
  ["--model", "scripted/small", "Plan the work."],
  ["--continue", "--model", "scripted/main", "/orchestrator strict", "Look around."],
  [
    "--continue",
    ...["Add b.", "/workers undo w4"],
    "Work apart.",
    "Rename one.",
    ...["Tidy up.", "/undo", "/redo"],
    ...["/check sh test.sh", "/check", "/check off", "/plan", "/plan off"],
    ...["/orchestrator light", "/orchestrator max medium", "Fix the title."],
    ...["Finish the draft.", "/undo"],
    ...["/plan What next?", "/plan go"],
  ],
];

const usage = (read: number, written: number) => ({
  input_tokens: 10,
  output_tokens: 20,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
});
const read = call("read", { path: "notes.txt" });
const write = (path: string, content: string) => call("write", { path, content });
const edit = (path: string, oldText: string, newText: string) => call("edit", { path, edits: [{ oldText, newText }] });
/** Past the point at which the small model compacts, and a cache miss too. */
const crowded = (tokens: number): Reply => ({ ...call("read", { path: "a.txt" }), usage: usage(0, tokens) });
/** Once for each model that a worker falls back to. */
const refusals: Reply[] = Array(2).fill({ error: { status: 400, message: "Refused." } });

export function createScript(): Script {
  const summaries = ["The trunk's gist.", "", "The scout's gist."];
  const sessions = play({
    trunk: [
      together(
        read,
        call("task", { action: "plan", steps: ["Rename", "Check", "收尾"] }),
        call("scratchpad", { action: "set", key: "name", value: "It will be three" }),
      ),
      crowded(3500),
      together(call("read", { path: "notes.txt", limit: 9 }), call("grep", { pattern: "line of notes", limit: 9 })),
      call("task", { action: "update", step: 2, status: "in_progress" }),
      "Planned.",

      spawn("read", "Scout around", { role: "scout", mode: "fresh" }),
      spawn("read", "Fail"),
      spawn("read", "Run out of steps", { background: true }),
      "It runs.",
      "Looked.",

      spawn("write", "Add b"),
      "b is there.",

      spawn("write", "Change it apart", { isolate: true }),
      "It broke off.",

      spawn("write", "Make it two"),
      spawn("write", "Mend the test", { resume: "w6" }),
      "It is three.",

      handOff("write", { resume: undefined }),

      edit("title.txt", "Titel", "Title"),
      "Fixed.",

      together(write("final.txt", "Final\n"), bash("rm draft.txt")),
      spawn("write", "Add a script"),
      "Finished.",

      "1. Rest a while.",
      "Resting.",
    ],
    w1: [read, crowded(3500), crowded(4500), "Scouted."],
    w2: refusals,
    w3: [bash("rm a.txt"), ...[1, 2, 3, 4].map((limit) => call("read", { path: "a.txt", limit })), "Half done."],
    w4: [together(write("b.txt", "b\n"), bash("exit 3")), "Added."],
    w5: [
      together(
        edit("apart.txt", "before", "after"),
        // Only the store holds this: an untracked file goes on no branch.
        edit("mine.txt", "own", "own, changed apart"),
        bash("echo 'echo apart' > apart.sh && chmod 755 apart.sh"),
      ),
      ...refusals,
    ],
    w6: [
      together(edit("a.txt", "one", "two"), bash("sh test.sh")),
      "Renamed, but a test fails.",
      together(edit("a.txt", "two", "three"), bash("sh test.sh")),
      "Mended.",
    ],
    w7: [
      bash(
        "printf 'second\\r\\n' >> crlf.txt && rm old.sh && mkdir bin && echo 'echo new' > bin/new.sh && chmod 755 bin/new.sh",
      ),
      "Tidied.",
    ],
    w8: [bash("echo 'echo final' > final.sh && chmod 750 final.sh"), "Scripted."],
  });
  return async (request) => ({
    usage: usage(1500, 100),
    ...(request.tools.length === 0 ? { text: summaries.shift() } : await sessions(request)),
  });
}
