// Replaces old history with a summary once it fills a share of the window, without ending the run. Decides when, where
// to cut, and the "pins": texts such as the user's request, which follow the summary word for word.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getLatestCompactionEntry,
  type SessionEntry,
} from "@mariozechner/pi-coding-agent";
import { host, notify } from "../host/current.ts";
import { lazy } from "../host/lazy.ts";
import { answeringModel } from "../host/models.ts";
import { historyAt, writableTree } from "../host/tree.ts";
import { answerIn, CONVERSATION, keyOf, messagesOn, STEERING, skillsIn, taskIn } from "../store/history.ts";
import { billOf } from "../store/reader.ts";
import { textOf } from "../text/content.ts";
import { type Count, countRequest, estimateTokens, loadTokenizer, providerCount, sizeOfAll } from "../text/tokens.ts";
import { skillLeftOut } from "./skills.ts";
import { compactionThreshold, fixedText, type Recalled, type Scope, type Stage } from "./stage.ts";
import { bindsThinking, hasThinking, withoutThinking } from "./thinking.ts";

/**
 * The index of the first message to keep: about `keepTokens` of them, and at least the newest step. 0 if there is none.
 * It is a user's or an assistant's message, so no tool result loses its call, and its key is in `stored`.
 */
export function findCut(messages: AgentMessage[], keepTokens: number, stored: { has(id: string): boolean }): number {
  const lastIndex = new Map(messages.map((message, index) => [keyOf(message), index]));
  let cut = 0;
  let kept = 0;
  for (const [index, message] of [...messages.entries()].reverse()) {
    kept += sizeOfAll([message]);
    if (cut > 0 && kept > keepTokens) break;
    const identity = keyOf(message);
    const canStart = message.role === "user" || message.role === "assistant";
    if (canStart && stored.has(identity) && lastIndex.get(identity) === index) cut = index;
  }
  return cut;
}

const userTextsIn = (messages: AgentMessage[]): string[] =>
  messages.flatMap((one) => (one.role === "user" ? textOf(one.content) : []));

/** The dropped part of the latest request: what the user has said since the last answer before it, steering included. */
function requestIn(dropped: AgentMessage[], kept: AgentMessage[]): string[] {
  const all = [...dropped, ...kept];
  const latest = all.findLastIndex(({ role }) => role === "user");
  const answer = all.findLastIndex((m, index) => index < latest && m.role === "assistant" && m.stopReason === "stop");
  return userTextsIn(dropped.slice(answer + 1));
}

const requestPin = (text: string): string => `# The user's request, word for word\n${text}`;

const earlierTaskPin = (text: string): string => `# Your task before this one, word for word. It may be done\n${text}`;

const steeringPin = (text: string): string => `# What the user told you meanwhile, word for word\n${text}`;

/**
 * The pins. A worker always keeps its task and the user's words, and the trunk keeps the user's newest message.
 * Other pins are kept while they fit in `budget` tokens.
 */
export function findPins(dropped: AgentMessage[], kept: AgentMessage[], budget: number, worker?: Recalled): string[] {
  let room = budget;
  function fits(text: string): boolean {
    const size = estimateTokens(text);
    if (size > room) return false;
    room -= size;
    return true;
  }
  const request = (worker ? [] : requestIn(dropped, kept)).filter((text, i, all) => i === all.length - 1 || fits(text));
  const skills = [...new Map([...(worker?.skills ?? []), ...skillsIn(dropped)].map(({ name, block }) => [name, block]))]
    .reverse()
    .filter(([, text]) => !request.some((said) => said.includes(text)))
    .map(([name, text]) => (fits(text) ? `# Skill in use: ${name}\n${text}` : skillLeftOut(name)));
  if (!worker) return [...skills, ...(request.length > 0 ? [requestPin(request.join("\n\n"))] : [])];

  const [lost, present] = [userTextsIn(dropped), userTextsIn(kept)];
  const steering = dropped.flatMap(
    (one) => answerIn(one) ?? userTextsIn([one]).filter((text) => text.startsWith(STEERING)),
  );
  // A resumed worker's task may be no more than "Go on". An inherited conversation may quote another worker's task.
  const before = [...lost, ...present].filter((text) => taskIn(text) && !text.startsWith(CONVERSATION)).at(-2);
  const earlier = before && lost.includes(before) ? taskIn(before) : undefined;
  const earlierTask = earlier && fits(earlier) ? [earlierTaskPin(earlier)] : [];
  return [
    ...skills,
    ...[worker.conversation(room)].filter(Boolean),
    ...earlierTask,
    ...(present.includes(worker.task) ? [] : [worker.task]),
    ...(steering.length > 0 ? [steeringPin(steering.join("\n\n"))] : []),
  ];
}

const PIN_TOKENS = 20_000;
const PIN_SHARE = 0.125;

interface LastCompaction {
  /** When the compaction was made. */
  timestamp: number;
  /** The keys of the messages that the compaction kept. */
  kept: Set<string>;
  /** The pins to append, if pi or another extension wrote the summary. Our own summaries already hold them. */
  pins: string[];
}

function splitAt(branch: SessionEntry[], firstKeptId: string): [dropped: AgentMessage[], kept: AgentMessage[]] {
  const index = branch.findIndex(({ id }) => id === firstKeptId);
  const cut = index < 0 ? branch.length : index;
  return [messagesOn(branch.slice(0, cut)), messagesOn(branch.slice(cut))];
}

/** Reads the whole branch, so a pin outlasts any number of compactions. */
function pinsAt(ctx: ExtensionContext, branch: SessionEntry[], firstKeptId: string, worker?: Recalled): string[] {
  const budget = Math.min(PIN_TOKENS, (answeringModel(ctx)?.contextWindow ?? 0) * PIN_SHARE);
  return findPins(...splitAt(branch, firstKeptId), budget, worker);
}

function readLastCompaction(ctx: ExtensionContext, timestamp: number, { round }: Scope): LastCompaction {
  const branch = ctx.sessionManager.getBranch();
  const entry = getLatestCompactionEntry(branch);
  if (!entry) return { timestamp, kept: new Set(), pins: [] };
  const before = branch.slice(0, branch.indexOf(entry));
  const kept = new Set(splitAt(before, entry.firstKeptEntryId)[1].map(keyOf));
  const pins = billOf(entry) ? [] : pinsAt(ctx, before, entry.firstKeptEntryId, round?.recall(ctx, entry.timestamp));
  return { timestamp, kept, pins };
}

/**
 * Makes a function that repairs a compacted history: it appends missing pins to the summary, and drops the thinking
 * whose signatures the compaction broke. It returns the index after the last response from before the compaction, or 0
 * if there was no compaction.
 * It edits the request's own copies in place: given new objects, the new host would rewrite its system messages.
 */
function createRepairer(scope: Scope): (messages: AgentMessage[], ctx: ExtensionContext) => number {
  let last: LastCompaction | undefined;
  return (messages, ctx) => {
    // A summary comes before every response, so the search ends at the first.
    const summary = messages.find(({ role }) => role === "compactionSummary" || role === "assistant");
    if (summary?.role !== "compactionSummary") return 0;
    if (last?.timestamp !== summary.timestamp) last = readLastCompaction(ctx, summary.timestamp, scope);
    summary.summary = [summary.summary, ...last.pins].join("\n\n");
    let freshFrom = messages.indexOf(summary) + 1;
    for (const [index, message] of messages.entries()) {
      if (message.role !== "assistant") continue;
      if (!last.kept.has(keyOf(message))) break;
      if (bindsThinking(message)) message.content = withoutThinking(message).content;
      freshFrom = index + 1;
    }
    return freshFrom;
  };
}

const summariser = lazy(() => import("./summary.ts"));

/** Shares of the threshold: the most that is kept, and the least that is worth a summary. */
const KEEP_SHARE = 1 / 4;
const MARGIN_SHARE = 1 / 7;

export function compactEarly(pi: ExtensionAPI, scope: Scope): Stage {
  /**
   * The old host goes on sending the uncompacted history until the run ends. This holds the summary and the first kept
   * message for each such run, keyed by its abort signal, so that each request can be cut again.
   */
  const newStarts = new WeakMap<AbortSignal, AgentMessage[]>();
  const repair = createRepairer(scope);
  /** The request's size when an attempt last failed or was cancelled. The next one waits until it has grown. */
  let failedAt = 0;

  async function compactIfDue(messages: AgentMessage[], freshFrom: number, ctx: ExtensionContext) {
    const model = answeringModel(ctx);
    const { compaction: isOn, tokenizer } = scope.settings(ctx);
    if (!isOn || !model?.contextWindow || scope.isAnswered(messages)) return undefined;
    const threshold = compactionThreshold(model, scope.settings(ctx));
    const margin = threshold * MARGIN_SHARE;
    const firstResponse = messages.find(({ role }, index) => index >= freshFrom && role === "assistant");
    if (freshFrom > 0 && !firstResponse) return undefined;
    // What a compaction leaves may itself be over the threshold, so the next one waits for growth.
    const floor = freshFrom > 0 && firstResponse ? providerCount(firstResponse) : 0;
    const dueAt = Math.max(threshold, floor + margin, failedAt + margin);
    const settings = host.compactionSettings(pi, ctx);
    if (!settings.enabled) return undefined;
    const load = async (): Promise<Count> => (tokenizer ? loadTokenizer() : estimateTokens);
    const counting = { freshFrom, threshold: dueAt, load, fixedText: () => fixedText(pi, scope, ctx) };
    const tokensBefore = await countRequest(messages, counting);
    if (tokensBefore < threshold) failedAt = 0;
    if (tokensBefore < dueAt) return undefined;

    await host.untilStored(ctx);
    const branch = ctx.sessionManager.getBranch();
    const ids = new Map(branch.flatMap((e) => (e.type === "message" ? [[keyOf(e.message), e.id] as const] : [])));
    const cut = findCut(messages, Math.min(settings.keepRecentTokens, threshold * KEEP_SHARE), ids);
    const firstKept = messages[cut];
    const firstKeptEntryId = firstKept && ids.get(keyOf(firstKept));
    if (!firstKeptEntryId) return undefined;
    const pins = [
      ...(scope.hasPlan() ? ["[There is a shared plan: the task tool lists it.]"] : []),
      ...pinsAt(ctx, branch, firstKeptEntryId, scope.round?.recall(ctx)),
    ];
    if (sizeOfAll(messages.slice(0, cut)) - estimateTokens(pins.join("")) < margin) return undefined;

    failedAt = tokensBefore;
    if (ctx.hasUI && !scope.round) notify(ctx, `Compacting ${Math.round(tokensBefore / 1000)}k tokens of history.`);
    const job = { model, messages, cut, firstKeptEntryId, tokensBefore, settings, pins, save: scope.saver(ctx) };
    const { summarise } = await summariser();
    const compaction = await summarise(pi, ctx, { ...job, count: await load() });
    if (!compaction) return undefined;
    failedAt = 0;
    const tree = writableTree(ctx);
    const id = host.appendCompaction(tree, { ...compaction, fromHook: true });
    const head = historyAt(tree.getEntries(), id).slice(0, 2);
    const { signal } = ctx;
    if ((await host.adoptCompaction(ctx, id)) && signal) newStarts.set(signal, head);
    return startAt(head, messages, ctx);
  }

  // pi's own summaries would quote Claude's thinking.
  pi.on("session_before_compact", ({ preparation }, ctx) => {
    if (scope.isPlain(ctx)) return;
    for (const key of ["messagesToSummarize", "turnPrefixMessages"] as const) {
      preparation[key] = preparation[key].map((message) => (hasThinking(message) ? withoutThinking(message) : message));
    }
  });
  // Edited in place, since the host keeps its own reference to this array.
  pi.on("session_before_tree", ({ preparation: { entriesToSummarize: entries } }, ctx) => {
    for (const [at, entry] of scope.isPlain(ctx) ? [] : entries.entries()) {
      if (entry.type === "message" && hasThinking(entry.message))
        entries[at] = { ...entry, message: withoutThinking(entry.message) };
    }
  });

  // Nobody would read a summary made after a worker's report.
  if (scope.round)
    pi.on("session_before_compact", ({ branchEntries }, ctx) => {
      const last = branchEntries.findLast((entry) => entry.type === "message")?.message;
      const hasReported = last?.role === "assistant" && last.stopReason === "stop" && !ctx.hasPendingMessages();
      return hasReported ? { cancel: true } : undefined;
    });

  return {
    async history(all, ctx) {
      const { signal } = ctx;
      const head = signal && newStarts.get(signal);
      const messages = head ? await startAt(head, all, ctx) : all;
      const compacted = await compactIfDue(messages, repair(messages, ctx), ctx).catch((error: Error) => {
        if (!signal?.aborted) notify(ctx, `Could not compact, so the history stays whole: ${error.message}`, "warning");
      });
      if (compacted) repair(compacted, ctx);
      return compacted ?? messages;
    },
  };
}

/** What a compaction leaves of `messages`. `head` is its summary and the first message that it keeps. */
async function startAt(
  [summary, firstKept]: AgentMessage[],
  messages: AgentMessage[],
  ctx: ExtensionContext,
): Promise<AgentMessage[]> {
  const index = messages.findLastIndex(
    (one) => one.timestamp === firstKept?.timestamp && keyOf(one) === keyOf(firstKept),
  );
  if (summary && index >= 0) return [{ ...summary }, ...messages.slice(index)];
  // Another extension chose the cut, or took that message out.
  await host.untilStored(ctx);
  return structuredClone(historyAt(ctx.sessionManager.getEntries(), ctx.sessionManager.getLeafId()));
}
