// What a stage of the pipeline is, and what it may use: the session's settings, and a place to save what it leaves out.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import {
  type BeforeAgentStartEvent,
  type BeforeAgentStartEventResult,
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
} from "@mariozechner/pi-coding-agent";
import type { Activity, Sent, Start } from "../branch/format.ts";
import { profileOf } from "../cache/profile.ts";
import type { ContextSettings } from "../config/schemas.ts";

/** Saves a text and returns its path. Throws if it cannot. */
export type SaveText = (text: string) => string;

let temporary: string | undefined;

function folderFor(trunk: ExtensionContext): string {
  if (trunk.sessionManager.getSessionFile()) return join(getAgentDir(), "outputs");
  // `--no-session` asks that nothing be kept.
  temporary ??= mkdtempSync(join(tmpdir(), "pi-outputs-"));
  return temporary;
}

/** A file is named for its text, so what names it stays the same, byte for byte, and so stays cached. */
export function saverFor(trunk: ExtensionContext): SaveText {
  return (text) => {
    const folder = folderFor(trunk);
    // Decimal digits take fewer tokens than hexadecimal ones.
    const name = String(createHash("sha256").update(text).digest().readUIntBE(0, 6)).padStart(15, "0");
    const file = join(folder, `${name}.txt`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, text);
    return file;
  };
}

/** What a stage needs to know of the session that it serves: the trunk, or a worker. */
export interface Scope {
  /** The trunk's. */
  trunkPi: ExtensionAPI;
  /** Missing in the trunk. */
  round?: {
    start: Start;
    trunk: ExtensionContext;
    activity: Activity;
    isFromUser: boolean;
    /** Its task, as it was sent. */
    task: string;
    /** The last request of the worker's round before. */
    lastSent?: Sent;
  };
  /** The user has switched all three packages off. */
  isPlain(ctx: ExtensionContext): boolean;
  /** A worker's report answers these messages, so they go to no provider. */
  isAnswered(messages: AgentMessage[]): boolean;
  hasPlan(): boolean;
  settings(ctx: ExtensionContext): ContextSettings;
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

/** What a request has before its history. */
export function fixedText(pi: ExtensionAPI, ctx: ExtensionContext): string {
  const active = pi.getActiveTools();
  const tools = pi.getAllTools().filter(({ name }) => active.includes(name));
  return ctx.getSystemPrompt() + JSON.stringify(tools.map((tool) => [tool.name, tool.description, tool.parameters]));
}

/** The last step's result may be large, so we compact this far below a price tier. */
const BELOW_DEAR_TIER = 0.9;

/** The size of a request at which its history is compacted. */
export function compactionThreshold(model: Model<Api>, { compactAt }: ContextSettings): number {
  return Math.min((model.contextWindow * compactAt) / 100, profileOf(model).dearAbove * BELOW_DEAR_TIER);
}
