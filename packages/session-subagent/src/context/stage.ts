// What a stage of the pipeline is, and what it may know of its session.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import type {
  BeforeAgentStartEvent,
  BeforeAgentStartEventResult,
  ExtensionAPI,
  ExtensionContext,
} from "@mariozechner/pi-coding-agent";
import type { ContextSettings } from "../config/schemas.ts";
import { profileOf } from "../cost/cache/profile.ts";
import { EDITORS, SHELLS } from "../host/tools.ts";
import type { Activity, Sent, Start } from "../store/format.ts";
import type { Invocation } from "../store/history.ts";
import { isSpawnTool } from "../store/reader.ts";
import type { SaveText } from "./outputs.ts";

/** What a worker must still know after a compaction. */
export interface Recalled {
  /** The worker's task, after the text of its role. */
  task: string;
  /** The skills in use in the conversation that it inherited. */
  skills: Invocation[];
  /** That conversation: the user's words, and up to `extra` tokens of the rest. Empty if there is none. */
  conversation(extra: number): string;
}

/** What a stage needs to know of the session that it serves: the trunk, or a worker. */
export interface Scope {
  /** The trunk's extension API, even in a worker. */
  trunkPi: ExtensionAPI;
  /** Missing in the trunk. */
  round?: {
    start: Start;
    trunk: ExtensionContext;
    activity: Activity;
    isFromUser: boolean;
    /** What outlasts a compaction that is made now, or that was made at `time`. */
    recall(ctx: ExtensionContext, time?: string): Recalled;
    /** A hash of the last request of the worker's previous round. */
    lastSent?: Sent;
  };
  /** The user has switched all three packages off. */
  isPlain(ctx: ExtensionContext): boolean;
  /** Those of pi's `active` tools that the model may see and call. The orchestrator hides the rest from the trunk. */
  usable(active: string[], ctx: ExtensionContext): string[];
  /** Switches on the tools that the session is granted but that were registered only just now. */
  activateGranted(ctx: ExtensionContext): void;
  /** Whether a hand-off answers these messages with a worker's report, so that no request is sent. */
  isAnswered(messages: AgentMessage[]): boolean;
  hasPlan(): boolean;
  settings(ctx: ExtensionContext): ContextSettings;
  tellOnce(ctx: ExtensionContext, notice: string): void;
  saver(ctx: ExtensionContext): SaveText;
}

type Step<Input, Output> = (input: Input, ctx: ExtensionContext) => Output | undefined | Promise<Output | undefined>;

/** One thing that is done to a request. A step that returns nothing has left its input as it was, or edited it in place. */
export interface Stage {
  /** Edits the system prompt, once for each prompt of the user. */
  prompt?: Step<BeforeAgentStartEvent, BeforeAgentStartEventResult>;
  /** Edits a copy of the history.  */
  history?: Step<AgentMessage[], AgentMessage[]>;
  /** Edits the request's body, in place. */
  payload?(payload: unknown, ctx: ExtensionContext): void;
  /** The other stages are passed over in plain mode. */
  runsInPlain?: boolean;
}

/** The system prompt and the tool definitions, which precede the history in each request. */
export function fixedText(pi: ExtensionAPI, scope: Scope, ctx: ExtensionContext): string {
  const usable = scope.usable(pi.getActiveTools(), ctx);
  const tools = pi.getAllTools().filter(({ name }) => usable.includes(name));
  return ctx.getSystemPrompt() + JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters]));
}

/** Some models cost more above a certain size. We compact at this share of it, since one more result may be large. */
const BELOW_DEAR_TIER = 0.9;

/** The size of a request at which its history is compacted. */
export function compactionThreshold(model: Model<Api>, { compactAt }: ContextSettings): number {
  return Math.min((model.contextWindow * compactAt) / 100, profileOf(model).dearAbove * BELOW_DEAR_TIER);
}

export const onlyDelegates = (tools: string[]): boolean =>
  tools.some(isSpawnTool) && !tools.some((name) => SHELLS.includes(name) || EDITORS.includes(name));
