// What a session's steps would have cost as one session of plain pi, and what a plain session's would have cost with us.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, AssistantMessage, Model, ToolCall } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { messagesOn } from "../branch/history.ts";
import { endsBranch, isSpawnTool, launchedIn, maskIn, outcomeIn, startIn, startsVisit } from "../branch/reader.ts";
import { isWarming, profileOf } from "../cache/profile.ts";
import { EDITORS, SHELLS } from "../host/tools.ts";
import { textOf } from "../text/content.ts";
import { runningParts } from "../text/shell.ts";
import { estimateTokens, sizeOfAll } from "../text/tokens.ts";
import { chargeOf, Ledger, READ_AGAIN_TOKENS } from "./ledger.ts";

export type FindModel = (provider: string, id: string) => Model<Api> | undefined;

/** pi's defaults: it compacts this far from the window's end, and keeps this much. */
const RESERVE_TOKENS = 16_384;
const KEPT_TOKENS = 20_000;
const SUMMARY_TOKENS = 1500;
/** pi cuts each tool result for the summary's request. */
const SUMMARISED_SHARE = 0.3;
/** What a worker's tools and instructions add to plain pi's. */
const WORKER_EXTRA_TOKENS = 400;
const TRUNK_HEAD_TOKENS = 2000;
const HAND_OFF_TOKENS = 60;
/** A warm worker gives way once it is this many times the size of a new one. */
const WORTH_A_NEW_WORKER = 4;

const promptOf = ({ usage }: AssistantMessage): number => usage.input + usage.cacheRead + usage.cacheWrite;
const callsOf = ({ content }: AssistantMessage): ToolCall[] => content.filter((block) => block.type === "toolCall");
const pathOf = (call: ToolCall): string => String(call.arguments?.path ?? "");
const isBilled = (message: AgentMessage): message is AssistantMessage =>
  message.role === "assistant" && promptOf(message) > 0;

const hasCached = (entries: SessionEntry[]): boolean =>
  messagesOn(entries).some((one) => isBilled(one) && one.usage.cacheRead + one.usage.cacheWrite > 0);

/** One session's history, and what the provider holds of it. */
class CachedSession {
  size = 0;
  private cached = 0;
  private sentAt = 0;
  private model?: Model<Api>;
  /** False for a provider that has never cached a token of the session. */
  private readonly caches: boolean;

  constructor(caches: boolean) {
    this.caches = caches;
  }

  isWarm(model: Model<Api>, at: number): boolean {
    return this.model?.id === model.id && at - this.sentAt <= profileOf(model).lifetimeMs;
  }

  /** The dollars of a request with the whole history. Its response joins the history. */
  send(model: Model<Api>, at: number, output: number): number {
    const { ratesAt, minPrefix } = profileOf(model);
    const rates = { ...ratesAt(this.size), ...(!this.caches && { read: model.cost.input, write: model.cost.input }) };
    let dollars = 0;
    if (this.size > model.contextWindow - RESERVE_TOKENS && this.size > 2 * KEPT_TOKENS) {
      dollars += SUMMARISED_SHARE * (this.size - KEPT_TOKENS) * model.cost.input + SUMMARY_TOKENS * rates.output;
      [this.size, this.cached] = [TRUNK_HEAD_TOKENS + KEPT_TOKENS + SUMMARY_TOKENS, 0];
    }
    const read = this.isWarm(model, at) && this.cached >= minPrefix ? Math.min(this.cached, this.size) : 0;
    dollars += read * rates.read + (this.size - read) * rates.write + output * rates.output;
    [this.cached, this.sentAt, this.model] = [this.size, at, model];
    this.size += output;
    return model.cost.input > 0 ? dollars / 1e6 : 0;
  }

  /** The dollars of keeping the cache warm once. */
  refresh(at: number): number {
    if (!this.model || !this.isWarm(this.model, at)) return 0;
    this.sentAt = at;
    return (this.cached * profileOf(this.model).ratesAt(this.cached).read) / 1e6;
  }
}

/** `routing` and `context` are savings, and may be negative. The saving in all is their sum less `toll`. */
export interface PlainEstimate {
  cost: number;
  routing: number;
  context: number;
  toll: number;
}

/** An estimate's dollars, with the time of the request that they stand for. */
export type OnStep = (at: number, dollars: number) => void;

interface Speaker {
  /** Its last response, and whether plain pi would have made it too. */
  last?: { response: AssistantMessage; isKept: boolean };
  /** The estimated tokens that it got since. */
  since: number;
  /** Its history was edited since, or has got something that plain pi would not. */
  isDisturbed: boolean;
  /** What it may still read only to find its bearings. */
  bearings: number;
  hasReport: boolean;
  /** The files that it has read since its history was last shortened. */
  inSight: Set<string>;
}

const onlyLooks = ({ name, arguments: args }: ToolCall): boolean =>
  SHELLS.includes(name) ? runningParts(String(args?.command)).length === 0 : !EDITORS.includes(name);

/** Whether a step exists only because the work was delegated. `known` are the files that plain pi would have in its history. */
function isToll(response: AssistantMessage, speaker: Speaker, isWorker: boolean, known: Set<string>): boolean {
  const calls = callsOf(response);
  const works = calls.some(({ name }) => [...EDITORS, ...SHELLS].includes(name));
  if (!works && (speaker.hasReport || calls.some(({ name }) => isSpawnTool(name)))) return true;
  if (calls.length === 0) return false;
  if (calls.every(({ name }) => name === "task" || name === "scratchpad")) return true;
  if (calls.every((call) => call.name === "read" && known.has(pathOf(call)) && !speaker.inSight.has(pathOf(call))))
    return true;
  return isWorker && speaker.bearings > 0 && calls.every(onlyLooks);
}

function priceAt(model: Model<Api>, response: AssistantMessage): number {
  const { input, output, cacheRead, cacheWrite } = response.usage;
  const rates = profileOf(model).ratesAt(promptOf(response));
  return model.cost.input > 0
    ? (input * model.cost.input + cacheWrite * rates.write + cacheRead * rates.read + output * rates.output) / 1e6
    : 0;
}

/** Undefined if pi no longer knows the session's model. `entries` are in the order in which they were made. */
export function estimatePlain(
  entries: SessionEntry[],
  findModel: FindModel,
  onStep?: OnStep,
): PlainEstimate | undefined {
  const [plain, ledger] = [new CachedSession(hasCached(entries)), new Ledger()];
  const sum = { cost: 0, routing: 0, toll: 0 };
  const speakers = new Map<string, Speaker>();
  const owners = new Map<string | null, string>();
  const sizes = new Map<string | null, number>();
  const known = new Set<string>();
  let hasWorked = false;
  let model: Model<Api> | undefined;
  const pay = (entry: SessionEntry, dollars: number): void => {
    sum.cost += dollars;
    onStep?.(Date.parse(entry.timestamp), dollars);
  };

  for (const entry of entries) {
    const charges = ledger.add(entry);
    const start = startIn(entry);
    const name = start?.worker ?? (startsVisit(entry) ? undefined : owners.get(entry.parentId)) ?? "trunk";
    const isWorker = name !== "trunk";
    if (isWorker && !endsBranch(entry)) owners.set(entry.id, name);
    const speaker: Speaker = speakers.get(name) ?? {
      since: 0,
      isDisturbed: true,
      hasReport: false,
      inSight: new Set(),
      bearings: isWorker && hasWorked ? READ_AGAIN_TOKENS : 0,
    };
    speakers.set(name, speaker);
    const message = entry.type === "message" ? entry.message : undefined;

    if (message && isBilled(message)) {
      if (!isWorker || !model) model = findModel(message.provider, message.model) ?? model;
      if (!model) return undefined;
      const { last, since, isDisturbed } = speaker;
      // The provider's count is better than ours, where nothing else came between two requests.
      const counted = last && promptOf(message) - promptOf(last.response) - last.response.usage.output;
      if (last?.isKept && counted && counted > 0 && !isDisturbed) plain.size += counted - since;
      const isKept = !isToll(message, speaker, isWorker, known);
      for (const call of callsOf(message)) for (const files of [known, speaker.inSight]) files.add(pathOf(call));
      if (isKept) {
        if (sum.cost === 0) plain.size = Math.max(plain.size, promptOf(message) - (isWorker ? WORKER_EXTRA_TOKENS : 0));
        pay(entry, plain.send(model, message.timestamp, message.usage.output));
        if (message.model !== model.id) sum.routing += priceAt(model, message) - message.usage.cost.total;
        speaker.bearings = 0;
        hasWorked ||= callsOf(message).length > 0;
      } else sum.toll += message.usage.cost.total;
      Object.assign(speaker, { last: { response: message, isKept }, since: 0, isDisturbed: false });
    } else if (message?.role === "toolResult" && !isSpawnTool(message.toolName)) {
      const tokens = sizeOfAll([message]);
      if (speaker.last?.isKept) [plain.size, speaker.since] = [plain.size + tokens, speaker.since + tokens];
      else speaker.bearings -= tokens;
    } else if (message?.role === "user" || message?.role === "bashExecution") {
      // After a move in the tree, the history is the one that led there.
      plain.size = (sizes.get(entry.parentId) ?? plain.size) + sizeOfAll([message]);
      Object.assign(speaker, { isDisturbed: true, hasReport: false });
    } else if (isWarming(entry)) pay(entry, plain.refresh(Date.parse(entry.timestamp)));
    else if (outcomeIn(entry) || launchedIn(entry))
      Object.assign(speaker, { isDisturbed: true, hasReport: !endsBranch(entry) });
    else if (start || entry.type === "compaction" || maskIn(entry))
      Object.assign(speaker, { isDisturbed: true, ...(start && { hasReport: false }) });
    if (entry.type === "compaction" || maskIn(entry)) speaker.inSight.clear();
    // What has no steps to go by, such as a worker whose branch was not stored, counts as it was billed.
    for (const { kind, worker, cost } of charges)
      if (worker || kind === "tool" || kind === "branch_summary") pay(entry, cost);
    if (!isWorker) sizes.set(entry.id, plain.size);
  }
  return { ...sum, context: sum.cost - ledger.total().cost - sum.routing + sum.toll };
}

/** For a session of plain pi: each prompt is handed off, to the last worker or a new one. It counts no routing, masking or cutting. */
export function estimateOurs(entries: SessionEntry[], findModel: FindModel, onStep: OnStep): void {
  const caches = hasCached(entries);
  const trunk = new CachedSession(caches);
  let worker = new CachedSession(caches);
  let [head, talk] = [0, 0];
  let last: AssistantMessage | undefined;
  let request: number | undefined;
  for (const entry of entries) {
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "user") request = sizeOfAll([message]);
    const at = Date.parse(entry.timestamp);
    const model = message && isBilled(message) ? findModel(message.provider, message.model) : undefined;
    if (!message || !isBilled(message) || !model) {
      onStep(at, entry.type === "compaction" ? 0 : (chargeOf(entry)?.cost ?? 0));
      continue;
    }
    const { timestamp, usage } = message;
    head ||= promptOf(message) + WORKER_EXTRA_TOKENS;
    worker.size += last ? Math.max(0, promptOf(message) - promptOf(last) - last.usage.output) : head;
    let dollars = 0;
    if (request !== undefined) {
      talk += request + HAND_OFF_TOKENS;
      trunk.size = head + talk;
      dollars += trunk.send(model, timestamp, HAND_OFF_TOKENS);
      const anew = head + talk + READ_AGAIN_TOKENS;
      if (last && worker.size > (worker.isWarm(model, timestamp) ? WORTH_A_NEW_WORKER : 1) * anew) {
        worker = Object.assign(new CachedSession(caches), { size: head + talk });
        dollars += worker.send(model, timestamp, HAND_OFF_TOKENS);
        worker.size += READ_AGAIN_TOKENS;
      }
    }
    onStep(at, dollars + worker.send(model, timestamp, usage.output));
    if (message.stopReason === "stop") talk += estimateTokens(textOf(message.content));
    [last, request] = [message, undefined];
  }
}
