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

/**
 * `cost` is the estimate. `routing` and `context` are the dollars saved by cheaper models and by smaller prompts, and
 * may be negative. `toll` is what the steps that only delegate cost. The saving in all is `routing + context - toll`.
 */
export interface PlainEstimate {
  cost: number;
  routing: number;
  context: number;
  toll: number;
}

/** The trunk, or a worker. */
interface Agent {
  isWorker: boolean;
  /** Its last response, and whether plain pi would have made it too. */
  last?: { response: AssistantMessage; isKept: boolean };
  /** The estimated tokens of the tool results since that response. */
  tokensSince: number;
  /** Since that response, its history was edited, or has gained something that plain pi would not have. */
  hasDiverged: boolean;
  /** The tokens that a new worker may still read before its reading counts as work that plain pi would do too. */
  catchUpTokens: number;
  hasReport: boolean;
  /** The files that it has read since its history was last shortened. */
  filesInHistory: Set<string>;
}

const callsOf = ({ content }: AssistantMessage): ToolCall[] => content.filter((block) => block.type === "toolCall");
const pathOf = (call: ToolCall): string => String(call.arguments?.path ?? "");

const onlyLooks = ({ name, arguments: args }: ToolCall): boolean =>
  SHELLS.includes(name) ? runningParts(String(args?.command)).length === 0 : !EDITORS.includes(name);

/** Whether a step exists only because the work was delegated. `known` are the files that plain pi would have in its history. */
function isOverhead(response: AssistantMessage, agent: Agent, known: Set<string>): boolean {
  const calls = callsOf(response);
  const works = calls.some(({ name }) => [...EDITORS, ...SHELLS].includes(name));
  if (!works && (agent.hasReport || calls.some(({ name }) => isSpawnTool(name)))) return true;
  if (calls.length === 0) return false;
  if (calls.every(({ name }) => name === "task" || name === "scratchpad")) return true;
  if (calls.every((call) => call.name === "read" && known.has(pathOf(call)) && !agent.filesInHistory.has(pathOf(call))))
    return true;
  return agent.isWorker && agent.catchUpTokens > 0 && calls.every(onlyLooks);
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
  private readonly agents = new Map<string, Agent>();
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

  agentOf(entry: SessionEntry): Agent {
    const worker = startIn(entry)?.worker ?? (startsVisit(entry) ? undefined : this.owners.get(entry.parentId));
    if (worker && !endsBranch(entry)) this.owners.set(entry.id, worker);
    const agent = this.agents.get(worker ?? "") ?? {
      isWorker: worker !== undefined,
      tokensSince: 0,
      hasDiverged: true,
      hasReport: false,
      filesInHistory: new Set(),
      catchUpTokens: worker && this.hasWorked ? READ_AGAIN_TOKENS : 0,
    };
    this.agents.set(worker ?? "", agent);
    return agent;
  }

  pay(entry: SessionEntry, dollars: number): void {
    this.sum.cost += dollars;
    this.onStep?.(entry, dollars);
  }

  /** `model` is the user's own, on which plain pi would have made the request. */
  addResponse(entry: SessionEntry, response: AssistantMessage, agent: Agent, model: Model<Api>): void {
    const { plain, sum } = this;
    const { last, tokensSince, hasDiverged, isWorker } = agent;
    // The provider's count is better than ours, where nothing else came between two requests.
    const counted = last ? promptOf(response) - promptOf(last.response) - last.response.usage.output : 0;
    if (last?.isKept && counted > 0 && !hasDiverged) plain.size += counted - tokensSince;

    const isKept = !isOverhead(response, agent, this.knownFiles);
    for (const call of callsOf(response))
      for (const files of [this.knownFiles, agent.filesInHistory]) files.add(pathOf(call));
    Object.assign(agent, { last: { response, isKept }, tokensSince: 0, hasDiverged: false });
    if (!isKept) {
      sum.toll += response.usage.cost.total;
      return;
    }
    if (sum.cost === 0) plain.size = Math.max(plain.size, promptOf(response) - (isWorker ? WORKER_EXTRA_TOKENS : 0));
    this.pay(entry, plain.send(model, response.timestamp, response.usage.output));
    if (response.model !== model.id) sum.routing += priceAt(model, response) - response.usage.cost.total;
    agent.catchUpTokens = 0;
    this.hasWorked ||= callsOf(response).length > 0;
  }

  /** Any entry but a response that was billed. */
  addOther(entry: SessionEntry, agent: Agent): void {
    const { plain } = this;
    const message = entry.type === "message" ? entry.message : undefined;
    if (message?.role === "toolResult" && !isSpawnTool(message.toolName)) {
      const tokens = sizeOfAll([message]);
      if (agent.last?.isKept) [plain.size, agent.tokensSince] = [plain.size + tokens, agent.tokensSince + tokens];
      else agent.catchUpTokens -= tokens;
    } else if (message?.role === "user" || message?.role === "bashExecution") {
      // After a move in the tree, the history is the one that led there.
      plain.size = (this.sizes.get(entry.parentId) ?? plain.size) + sizeOfAll([message]);
      Object.assign(agent, { hasDiverged: true, hasReport: false });
    } else if (isWarming(entry)) {
      this.pay(entry, plain.refresh(Date.parse(entry.timestamp)));
    } else if (outcomeIn(entry) || launchedIn(entry)) {
      Object.assign(agent, { hasDiverged: true, hasReport: !endsBranch(entry) });
    } else if (startIn(entry)) {
      Object.assign(agent, { hasDiverged: true, hasReport: false });
    } else if (entry.type === "compaction" || maskIn(entry)) {
      agent.hasDiverged = true;
      agent.filesInHistory.clear();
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
    const agent = replay.agentOf(entry);
    if (entry.type === "message" && isBilled(entry.message)) {
      if (!agent.isWorker || !model) model = findModel(entry.message.provider, entry.message.model) ?? model;
      if (!model) return undefined;
      replay.addResponse(entry, entry.message, agent, model);
    } else replay.addOther(entry, agent);
    // A charge with no stored steps to reprice, such as a worker whose branch was not stored, counts as it was billed.
    for (const { kind, worker, cost } of ledger.add(entry))
      if (worker || kind === "tool" || kind === "branch_summary") replay.pay(entry, cost);
    if (!agent.isWorker) replay.noteSize(entry);
  }
  const { cost, routing, toll } = replay.sum;
  return { cost, routing, toll, context: cost - ledger.total().cost - routing + toll };
}
