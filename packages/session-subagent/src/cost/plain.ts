// What a session's steps would have cost as one session of plain pi.
import type { Api, AssistantMessage, Model, ToolCall } from "@mariozechner/pi-ai";
import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { EDITORS, SHELLS } from "../host/tools.ts";
import { endsBranch, isSpawnTool, launchedIn, maskIn, outcomeIn, startIn, startsVisit } from "../store/reader.ts";
import { runningParts } from "../text/shell.ts";
import { sizeOfAll } from "../text/tokens.ts";
import { isWarming, profileOf } from "./cache/profile.ts";
import { Ledger, READ_AGAIN_TOKENS } from "./ledger.ts";
import {
  CachedSession,
  type FindModel,
  hasCached,
  isBilled,
  type OnStep,
  promptOf,
  WORKER_EXTRA_TOKENS,
} from "./simulation.ts";

/** `routing` and `context` are savings, and may be negative. The saving in all is their sum less `toll`. */
export interface PlainEstimate {
  cost: number;
  routing: number;
  context: number;
  toll: number;
}

/** The trunk, or a worker. */
interface Speaker {
  isWorker: boolean;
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

const callsOf = ({ content }: AssistantMessage): ToolCall[] => content.filter((block) => block.type === "toolCall");
const pathOf = (call: ToolCall): string => String(call.arguments?.path ?? "");

const onlyLooks = ({ name, arguments: args }: ToolCall): boolean =>
  SHELLS.includes(name) ? runningParts(String(args?.command)).length === 0 : !EDITORS.includes(name);

/** Whether a step exists only because the work was delegated. `known` are the files that plain pi would have in its history. */
function isToll(response: AssistantMessage, speaker: Speaker, known: Set<string>): boolean {
  const calls = callsOf(response);
  const works = calls.some(({ name }) => [...EDITORS, ...SHELLS].includes(name));
  if (!works && (speaker.hasReport || calls.some(({ name }) => isSpawnTool(name)))) return true;
  if (calls.length === 0) return false;
  if (calls.every(({ name }) => name === "task" || name === "scratchpad")) return true;
  if (calls.every((call) => call.name === "read" && known.has(pathOf(call)) && !speaker.inSight.has(pathOf(call))))
    return true;
  return speaker.isWorker && speaker.bearings > 0 && calls.every(onlyLooks);
}

function priceAt(model: Model<Api>, response: AssistantMessage): number {
  const { input, output, cacheRead, cacheWrite } = response.usage;
  const rates = profileOf(model).ratesAt(promptOf(response));
  return model.cost.input > 0
    ? (input * model.cost.input + cacheWrite * rates.write + cacheRead * rates.read + output * rates.output) / 1e6
    : 0;
}

/** Lays the steps of the trunk and its workers end to end, as one session. */
class PlainReplay {
  readonly sum = { cost: 0, routing: 0, toll: 0 };
  private readonly plain: CachedSession;
  private readonly onStep?: OnStep;
  private readonly speakers = new Map<string, Speaker>();
  /** The worker on whose branch each entry lies. */
  private readonly owners = new Map<string | null, string>();
  /** The size of the one history after each of the trunk's entries. */
  private readonly sizes = new Map<string | null, number>();
  private readonly knownFiles = new Set<string>();
  private hasWorked = false;

  constructor(caches: boolean, onStep?: OnStep) {
    this.plain = new CachedSession(caches);
    this.onStep = onStep;
  }

  speakerOf(entry: SessionEntry): Speaker {
    const worker = startIn(entry)?.worker ?? (startsVisit(entry) ? undefined : this.owners.get(entry.parentId));
    if (worker && !endsBranch(entry)) this.owners.set(entry.id, worker);
    const speaker = this.speakers.get(worker ?? "") ?? {
      isWorker: worker !== undefined,
      since: 0,
      isDisturbed: true,
      hasReport: false,
      inSight: new Set(),
      bearings: worker && this.hasWorked ? READ_AGAIN_TOKENS : 0,
    };
    this.speakers.set(worker ?? "", speaker);
    return speaker;
  }

  pay(entry: SessionEntry, dollars: number): void {
    this.sum.cost += dollars;
    this.onStep?.(Date.parse(entry.timestamp), dollars);
  }

  /** `model` is the user's own, on which plain pi would have made the request. */
  addResponse(entry: SessionEntry, response: AssistantMessage, speaker: Speaker, model: Model<Api>): void {
    const { plain, sum } = this;
    const { last, since, isDisturbed, isWorker } = speaker;
    // The provider's count is better than ours, where nothing else came between two requests.
    const counted = last ? promptOf(response) - promptOf(last.response) - last.response.usage.output : 0;
    if (last?.isKept && counted > 0 && !isDisturbed) plain.size += counted - since;

    const isKept = !isToll(response, speaker, this.knownFiles);
    for (const call of callsOf(response))
      for (const files of [this.knownFiles, speaker.inSight]) files.add(pathOf(call));
    Object.assign(speaker, { last: { response, isKept }, since: 0, isDisturbed: false });
    if (!isKept) {
      sum.toll += response.usage.cost.total;
      return;
    }
    if (sum.cost === 0) plain.size = Math.max(plain.size, promptOf(response) - (isWorker ? WORKER_EXTRA_TOKENS : 0));
    this.pay(entry, plain.send(model, response.timestamp, response.usage.output));
    if (response.model !== model.id) sum.routing += priceAt(model, response) - response.usage.cost.total;
    speaker.bearings = 0;
    this.hasWorked ||= callsOf(response).length > 0;
  }

  /** Any entry but a response that was billed. */
  addOther(entry: SessionEntry, speaker: Speaker): void {
    const { plain } = this;
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "toolResult" && !isSpawnTool(message.toolName)) {
      const tokens = sizeOfAll([message]);
      if (speaker.last?.isKept) [plain.size, speaker.since] = [plain.size + tokens, speaker.since + tokens];
      else speaker.bearings -= tokens;
    } else if (message?.role === "user" || message?.role === "bashExecution") {
      // After a move in the tree, the history is the one that led there.
      plain.size = (this.sizes.get(entry.parentId) ?? plain.size) + sizeOfAll([message]);
      Object.assign(speaker, { isDisturbed: true, hasReport: false });
    } else if (isWarming(entry)) {
      this.pay(entry, plain.refresh(Date.parse(entry.timestamp)));
    } else if (outcomeIn(entry) || launchedIn(entry)) {
      Object.assign(speaker, { isDisturbed: true, hasReport: !endsBranch(entry) });
    } else if (startIn(entry)) {
      Object.assign(speaker, { isDisturbed: true, hasReport: false });
    } else if (entry.type === "compaction" || maskIn(entry)) {
      speaker.isDisturbed = true;
      speaker.inSight.clear();
    }
  }

  noteSize(entry: SessionEntry): void {
    this.sizes.set(entry.id, this.plain.size);
  }
}

/** Undefined if pi no longer knows the session's model. `entries` are in the order in which they were made. */
export function estimatePlain(
  entries: SessionEntry[],
  findModel: FindModel,
  onStep?: OnStep,
): PlainEstimate | undefined {
  const [replay, ledger] = [new PlainReplay(hasCached(entries), onStep), new Ledger()];
  let model: Model<Api> | undefined;
  for (const entry of entries) {
    const speaker = replay.speakerOf(entry);
    if (entry.type === "message" && isBilled(entry.message)) {
      if (!speaker.isWorker || !model) model = findModel(entry.message.provider, entry.message.model) ?? model;
      if (!model) return undefined;
      replay.addResponse(entry, entry.message, speaker, model);
    } else replay.addOther(entry, speaker);
    // What has no steps to go by, such as a worker whose branch was not stored, counts as it was billed.
    for (const { kind, worker, cost } of ledger.add(entry))
      if (worker || kind === "tool" || kind === "branch_summary") replay.pay(entry, cost);
    if (!speaker.isWorker) replay.noteSize(entry);
  }
  const { cost, routing, toll } = replay.sum;
  return { cost, routing, toll, context: cost - ledger.total().cost - routing + toll };
}
