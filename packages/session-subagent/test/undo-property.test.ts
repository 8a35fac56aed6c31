// Random days of edits, commands, the user's own saves, kills, undo and redo. `UNDO_SEEDS=500` plays more of them.
import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { SessionManager } from "@mariozechner/pi-coding-agent";
import { expect, test } from "vitest";
import { recoverChanges } from "../src/files/hooks.ts";
import { concernsUndo } from "../src/files/log.ts";
import { Tracker } from "../src/files/tracking.ts";
import { RevertError, redoPrompt, undoPrompt } from "../src/files/undo/undo.ts";
import { EDITS_ENTRY, FORMAT_VERSION } from "../src/store/format.ts";
import { createNotebook } from "../src/store/notebook.ts";
import { roundOf } from "../src/store/reader.ts";
import { COMMIT, project } from "./project.ts";

const SEEDS = Array.from({ length: Number(process.env.UNDO_SEEDS ?? 16) }, (_, at) => at + 1);
const TURNS = 16;
const FILES = ["a", "src/b", "untracked", ".env", "new/deep/c"];
const START = "mkdir src; for f in a src/b .env; do seq 6 > $f; done; echo .env > .gitignore";

/** Gives whole numbers below a bound, the same ones for the same seed. */
function randomFrom(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  return (bound) => {
    state = (state * 48_271) % 2_147_483_647;
    return Math.floor((state / 2_147_483_647) * bound);
  };
}

/** Each file's permissions and then its lines, or "" if it is absent. */
const stateOf = (folder) =>
  Object.fromEntries(
    FILES.map((name) => {
      const file = join(folder, name);
      return [name, existsSync(file) ? `${statSync(file).mode.toString(8)}\n${readFileSync(file, "utf8")}` : ""];
    }),
  );
const differing = (one, other) => FILES.filter((name) => one[name] !== other[name]).sort();
const linesBy = (author, text) => text.split("\n").filter((line) => line.startsWith(`${author} `));

test.each(SEEDS)("seed %i loses no content, and changes no file in silence", async (seed) => {
  const random = randomFrom(seed);
  const pick = (items) => items[random(items.length)];
  const { root, hire } = project(`${START}; ${seed % 3 ? `git init -q; ${COMMIT};` : ""} seq 6 > untracked`);
  const sessionManager = SessionManager.inMemory(root);
  const pi = { appendEntry: (type, data) => sessionManager.appendCustomEntry(type, data) };
  const ctx = { cwd: root, sessionManager, isIdle: () => true };
  const startPi = () => new Tracker(root, { id: sessionManager.getSessionId(), file: join(root, "../session.jsonl") });
  let tracker = startPi();
  const scope = () => ({
    pi,
    ctx,
    entries: sessionManager.getEntries(),
    timeline: tracker.home,
    notebook: createNotebook(),
    running: [],
  });
  const prompts = [];
  /** What happened so far, for a failure's message. */
  const story = [];
  const check = (value, claim) => expect(value, `${claim}, after:\n${story.join("\n")}\n`);

  /** Every line that is written is unique, and starts with its author. */
  function alter(author, name = pick(FILES), how = pick(["add", "add", "replace", "rewrite", "remove", "chmod"])) {
    const [file, line] = [join(root, name), `${author} ${story.length}\n`];
    story.push(`  ${author}: ${how} ${name}`);
    if (how === "remove") rmSync(file, { force: true });
    else if (how === "chmod" && existsSync(file)) chmodSync(file, statSync(file).mode ^ 0o100);
    else {
      const lines = how !== "rewrite" && existsSync(file) ? readFileSync(file, "utf8").split(/(?<=\n)/) : [];
      lines.splice(random(lines.length + 1), how === "replace" ? 1 : 0, line);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, lines.join(""));
    }
    return name;
  }

  async function kill(prompt) {
    story.push("  killed");
    prompt.after = stateOf(root);
    if (random(2)) {
      const name = alter("user", pick(FILES), "add");
      const inAMinute = new Date(Date.now() + 60_000);
      utimesSync(join(root, name), inAMinute, inAMinute);
      prompt.saved.add(name);
    }
    await recoverChanges(pi, ctx);
    tracker = startPi();
  }

  /** Two workers side by side. `saved` holds the files that the user changed meanwhile. */
  async function runPrompt() {
    const prompt = { name: `p${prompts.length}`, before: stateOf(root), saved: new Set(), undos: 0 };
    const workers = [1, 2].map((number) => hire(`w${prompts.length * 2 + number}`));
    prompts.push(prompt);
    story.push(prompt.name);
    sessionManager.appendMessage({ role: "user", content: prompt.name, timestamp: Date.now() });
    const commands = new Map();
    for (let steps = 2 + random(7); steps > 0; steps--) {
      const [author, action] = [pick(workers), pick(["edit", "edit", "command", "command", "command", "save"])];
      const running = commands.get(author);
      // A save during a command cannot be told from the command's own work, so undo may take it back.
      if (action === "save") prompt.saved.add(alter(commands.size > 0 ? "unknown" : "user"));
      else if (running) {
        alter(prompt.name);
        story.push(`  ${author.start.worker} ends its command`);
        await tracker.home.end(running);
        commands.delete(author);
      } else {
        const name = action === "edit" ? pick(FILES) : undefined;
        const call = { author, file: name && join(root, name) };
        story.push(`  ${author.start.worker} begins its ${action}`);
        await tracker.home.begin(call);
        alter(prompt.name, name, name && pick(["add", "replace", "rewrite"]));
        if (random(10) === 0) return kill(prompt);
        if (name) await tracker.home.end(call);
        else commands.set(author, call);
      }
    }
    for (const call of commands.values()) await tracker.home.end(call);
    if (random(10) === 0) return kill(prompt);
    for (const author of workers) {
      const [key, { fileLog }] = [roundOf(author.start), author.activity];
      tracker.release(author);
      if (fileLog && concernsUndo(fileLog)) pi.appendEntry(EDITS_ENTRY, { version: FORMAT_VERSION, key, fileLog });
    }
    prompt.after = stateOf(root);
  }

  /** Runs an undo or a redo. It must name exactly the files that it changed, and keep a plain copy of each. */
  async function revert(label, run) {
    const found = stateOf(root);
    const answer = await run().catch((error) => (error instanceof RevertError ? error : Promise.reject(error)));
    const { pieces = [], files = [], notes = [], message = "" } = Object(answer);
    const prompt = prompts.find(({ name }) => name === pieces[0]?.prompt);
    story.push(`${label} ${prompt?.name ?? message}: ${files} ${notes.join(" | ")}`);
    const now = stateOf(root);
    check(files, "the files that changed are those named").toEqual(differing(found, now));
    const copies = stateOf(/ are in (\/.*)/.exec(notes.join("\n"))?.[1] ?? join(root, "nowhere"));
    for (const name of files) check(copies[name], `a copy of ${name} is kept`).toBe(found[name]);
    const left = notes.flatMap((note) => /^Left, .*: (.*)/.exec(note)?.[1].split(", ") ?? []);
    return { prompt, found, now, left, isNothing: answer === undefined };
  }

  async function undo(choice) {
    const ask = async () => (choice === "cancel" ? undefined : choice);
    const done = await revert(`undo (${choice})`, () => undoPrompt(scope(), ask, choice === "skip"));
    const { prompt, found, now, left } = done;
    const ownChanges = ({ before, after, saved }) => differing(before, after).filter((name) => !saved.has(name));
    for (const later of prompt || done.isNothing ? prompts.slice(prompts.indexOf(prompt) + 1) : [])
      check(later.undos > 0 || ownChanges(later).length === 0, `${later.name} is not passed over`).toBe(true);
    for (const name of FILES)
      check(linesBy("user", now[name]), `the user's lines stay in ${name}`).toEqual(
        expect.arrayContaining(linesBy("user", found[name])),
      );
    if (!prompt) return;
    for (const name of prompt.undos++ > 0 ? [] : FILES.filter((name) => !left.includes(name))) {
      check(linesBy(prompt.name, now[name]), `${name} is undone, or named`).toEqual([]);
      if (found[name] === prompt.after[name] && !prompt.saved.has(name))
        check(now[name], `${name} is as it was`).toBe(prompt.before[name]);
    }
    if (random(3) === 0) check((await redo()).now, "redo restores what undo found").toEqual(found);
  }

  async function redo() {
    const done = await revert("redo", () => redoPrompt(scope()));
    if (done.prompt) done.prompt.undos--;
    return done;
  }

  const undoSomehow = () => undo(pick(["all", "all", "all", "all", "edits", "cancel", "skip"]));
  const save = () => alter("user");
  for (let turn = 0; turn < TURNS; turn++)
    await pick([runPrompt, runPrompt, runPrompt, undoSomehow, undoSomehow, undoSomehow, redo, save])();
  tracker.close();
});
