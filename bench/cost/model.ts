// The scripted model. Each `yield` is one response, and gives back the next request.
import type { Reply, Request } from "../../test/provider/types.ts";
import type { Action, Job, Project, Source } from "./project.ts";
import { countShown, everythingIn, findNamedFile, hasToolResults } from "./sight.ts";
import { findHandOff, findSpawn } from "./spawn-tools.ts";
import { createWriter } from "./text.ts";

const TASK_TOKENS = 170;
/** What a report has besides the closing text. */
const REPORT_TOKENS = 100;
const END_LENGTH = 500;
const FULL_READ_EVERY = 4;

export const PENALTIES = [
  "blocked or cut read",
  "cut shell output",
  "edit's needs",
  "worker's bearings",
  "trunk's check",
] as const;
type Penalty = (typeof PENALTIES)[number];

export interface Turn {
  session: "trunk" | "worker" | "summary";
  kind: "recorded" | "spawn" | "repeat" | "summary" | "refresh" | Penalty;
  reply: Reply;
  /** Seconds until the next request. Only recorded steps take time. */
  wait?: number;
}

type Play<Result> = Generator<Turn, Result, Request>;

/** A file to read, from line `from` (counted from 0) to the end of the action's text. */
interface Reading {
  action: Source;
  path: string;
  from: number;
  why: Penalty;
}

export function createModel({ actions }: Project) {
  const writer = createWriter(2);
  /** The pieces in which the model was shown a text that it did not get in one. */
  const pieces = new Map<Source, string[]>();
  let cutOutputs = 0;

  function* playPrompt(prompt: Job, request: Request): Play<Turn> {
    const calls = prompt.steps.flatMap((step) => step.calls);
    const [handOff, spawn] = [findHandOff(request.body, prompt.tier), findSpawn(request.tools)];
    const isHandedOff = handOff && calls.length > 0;
    // To hand a prompt off, its two ends are enough. The worker must then get all of it.
    const needed = isHandedOff
      ? [prompt.message.slice(0, END_LENGTH), prompt.message.slice(-END_LENGTH)]
      : [prompt.message];
    if (!needed.every((part) => request.text.includes(part)))
      throw new Error(`The prompt is missing: ${request.text.slice(-300)}`);
    if (isHandedOff) {
      const first = yield { session: "trunk", kind: "spawn", reply: { calls: [handOff] } };
      let closing = yield* workAsWorker(prompt, first, `# Task for ${first.worker?.id}\n${prompt.message}`);
      for (const job of prompt.furtherTries ?? [])
        closing = yield* workAsWorker(job, yield closing, "The check failed.");
      return closing;
    }
    if (!spawn || calls.every(({ tool }) => tool === "read")) return yield* work(prompt, request, "trunk");

    const task = writer.prose(TASK_TOKENS);
    const first = yield { session: "trunk", kind: "spawn", reply: { calls: [spawn(task)] } };
    const closing = yield* workAsWorker(prompt, first, task);
    const { text } = closing.reply;
    const next = yield { ...closing, reply: { ...closing.reply, text: text + writer.words(REPORT_TOKENS) } };
    const [report] = resultsOf(next, 1);
    if (report.isError || !report.text.includes(text.slice(0, 40))) throw new Error(`No report: ${report.text}`);
    if (prompt.changes) yield* read([allOf(prompt.changes, "trunk's check")], next, "trunk");
    return { session: "trunk", kind: "repeat", reply: { text } };
  }

  function* workAsWorker(prompt: Job, first: Request, task: string): Play<Turn> {
    if (!first.text.includes(task)) throw new Error(`No worker started: ${first.text.slice(-500)}`);
    const readings = prompt.bearings && !hasToolResults(first) ? [allOf(prompt.bearings, "worker's bearings")] : [];
    return yield* work(prompt, yield* read(readings, first, "worker"), "worker");
  }

  /** Plays the recorded steps, and returns the closing one. */
  function* work({ steps }: Job, first: Request, session: Turn["session"]): Play<Turn> {
    let request = first;
    for (const [index, step] of steps.entries()) {
      request = yield* read(findLostNeeds(step.calls, request), request, session);
      const calls = step.calls.map(({ tool, input }) => ({ name: tool, args: input }));
      const text = writer.prose(calls.length > 0 ? step.text : Math.max(step.text, 1));
      const turn: Turn = { session, kind: "recorded", reply: { thinking: writer.prose(step.thinking), text, calls } };
      if (calls.length === 0) return turn;
      request = yield { ...turn, wait: steps[index + 1]?.gap };
      const unseen = resultsOf(request, calls.length).flatMap((result, at) => findUnseen(step.calls[at], result));
      request = yield* read(unseen, request, session);
    }
    throw new Error("A prompt's last step must have no calls");
  }

  /** One more step for all of `readings`, and another for what even a range does not show. */
  function* read(readings: Reading[], request: Request, session: Turn["session"]): Play<Request> {
    if (readings.length === 0) return request;
    const linesOf = ({ action, from }: Reading) => action.text.split("\n").slice(from);
    const calls = readings.map((reading) => ({
      name: "read",
      args: { path: reading.path, offset: reading.from + 1, limit: linesOf(reading).length },
    }));
    const next = yield { session, kind: readings[0].why, reply: { calls } };
    const rest = resultsOf(next, calls.length).flatMap(({ text, isError }, at) => {
      const [reading, lines] = [readings[at], linesOf(readings[at])];
      const shown = isError ? 0 : countShown(lines, text);
      if (shown === 0) throw new Error(`A read with a range showed nothing: ${text.slice(0, 300)}`);
      const earlier = reading.from > 0 ? (pieces.get(reading.action) ?? []) : [];
      pieces.set(reading.action, [...earlier, lines.slice(0, shown).join("\n").trim()]);
      return shown < lines.length ? [{ ...reading, from: reading.from + shown }] : [];
    });
    return yield* read(rest, next, session);
  }

  function findUnseen(action: Action, { text, isError }: Request["results"][number]): Reading[] {
    const { tool, path } = action;
    if (isError && tool !== "read") throw new Error(`${tool} failed: ${text.slice(0, 300)}`);
    if (tool === "edit" || tool === "write" || (!isError && text.includes(action.text.trim()))) return [];
    if (tool === "bash") {
      pieces.set(action, [text]);
      if (++cutOutputs % FULL_READ_EVERY !== 0) return [];
      return [{ action, path: findNamedFile(text), from: 0, why: "cut shell output" }];
    }
    const lines = action.text.split("\n");
    const from = isError ? 0 : countShown(lines, text);
    pieces.set(action, [lines.slice(0, from).join("\n").trim()]);
    return [{ action, path, from, why: "blocked or cut read" }];
  }

  function findLostNeeds(calls: Action[], request: Request): Reading[] {
    const edits = calls.filter(({ needs }) => needs?.length);
    if (edits.length === 0) return [];
    const context = everythingIn(request);
    const lost = new Set<Action>();
    const isAtHand = (action: Action) =>
      calls.includes(action) ||
      lost.has(action) ||
      context.includes(action.text.trim()) ||
      pieces.get(action)?.every((piece) => context.includes(piece));
    for (const { needs = [] } of edits) {
      if (!needs.some((number) => isAtHand(actions[number]))) lost.add(actions[Math.max(...needs)]);
    }
    return [...lost].map((action) => allOf(action, "edit's needs"));
  }

  /** Starts on a prompt. `respond` takes each of its requests, and throws on one that follows the answer. */
  return (prompt: Job) => {
    let play: Play<Turn> | undefined;
    let isAnswered = false;
    function respond(request: Request): Turn {
      if (isAnswered) throw new Error(`A request came after the closing text: ${request.text.slice(-300)}`);
      play ??= playPrompt(prompt, request);
      const { value, done = false } = play.next(request);
      isAnswered = done;
      return value;
    }
    return { respond, isAnswered: () => isAnswered };
  };
}

const allOf = (action: Source, why: Penalty): Reading => ({ action, path: action.path, from: 0, why });

function resultsOf({ results, text }: Request, count: number): Request["results"] {
  if (results.length === count) return results;
  throw new Error(`Expected ${count} tool results, not ${results.length}, in a request that ends: ${text.slice(-300)}`);
}
