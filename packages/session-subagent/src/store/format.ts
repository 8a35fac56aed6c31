// What we store in a session. Every later release must open it, so add a migration with any change of meaning.

import type { Usage } from "@mariozechner/pi-ai";
import type { Kind, Role, Tier } from "../contract.ts";

/** Raise it when the meaning of a stored field changes, and add the step to migrations.ts. */
export const FORMAT_VERSION = 2;

/** Every `customType` of ours starts with this. */
export const OUR_PREFIX = "subagent-";

export const ENTRY = {
  /**
   * Starts a branch. It is a custom message, because `/fork` would offer a user message as a place to fork. Details:
   * `Start`.
   */
  task: "subagent-task",
  /** Any later message to the worker. */
  message: "subagent-message",
  /** The custom entry that ends a branch. Data: `Outcome`. */
  end: "subagent-end",
  /** The custom message that brings a background worker's report to the trunk. Details: `Outcome`. */
  report: "subagent-report",
  /** The custom entry that records one batch of masking. Data: `MaskBatch`. */
  mask: "subagent-mask",
  /** An empty entry on the trunk, written after each step of a worker, because pi resumes at the file's last line. */
  marker: "subagent-trunk",
  /** What a summary cost, where pi itself does not store it. Data: a `Bill`, under `subagent`. */
  usage: "subagent-usage",
  /**
   * Precedes a response that missed the cache, or whose request had new tools or a new system prompt. Data:
   * `CacheNote`.
   */
  cache: "subagent-cache",
  /** The custom message that tells the trunk what the user did in /workers. Details: `Notice`. */
  notice: "subagent-notice",
} as const;

/** The custom entry with what one of the trunk's own steps changed. Data: `Edits`. */
export const EDITS_ENTRY = "subagent-edits";
/** The custom entry that records /undo or /redo. Data: `Revert`. */
export const REVERT_ENTRY = "subagent-revert";

/**
 * The custom entry that records one run of the check, on a worker's branch or, for /check, on the trunk. Data:
 * `CheckRun`.
 */
export const CHECK_ENTRY = "subagent-check";
/** The custom entry with the session's check. Data: `CheckSetting`. */
export const CHECK_SETTING_ENTRY = "subagent-check-setting";

/** The custom entry that starts or ends planning, or holds the approved plan. Data: `PlanState`. */
export const PLAN_ENTRY = "subagent-plan";

export const MODES = ["fork", "fresh", "fork_full", "auto"] as const;
export type Mode = Exclude<(typeof MODES)[number], "auto">;

/** A change to the shared plan that follows a worker, which was spawned with `step`. */
export interface StepChange {
  version: 1;
  seq: number;
  op: "update";
  plan: number;
  step: number;
  status: "in_progress" | "done" | "failed";
  worker: string;
}

export interface Start {
  version: number;
  worker: string;
  /** The kind of this round. The worker as a whole has the most powerful kind of any of its rounds. */
  kind: Kind;
  task: string;
  mode: Mode;
  /** What the worker was told of other workers when it was first spawned. */
  briefing: string;
  /** A copy of the role, so that the worker resumes with the same one even if the role's file has changed. */
  role?: Role;
  /** 2 when it is first resumed, and so on. Each round has its own start and its own outcome. */
  round?: number;
  /** The name of its own git clone and branch, which all its rounds share. */
  worktree?: string;
  /** It works in the worktree of a worker above it. */
  isGuest?: boolean;
  /**
   * A number that goes into the key for OpenAI's cache. Workers that run one after another share it, and so the cache.
   */
  lane?: number;
  /** The id of its pi session in every round. Providers find its cache by that. */
  session?: string;
  /** The id of the trunk's last entry as this round began. The worker knows the conversation up to there. */
  from?: string;
  /** This round's report is written for the user. */
  final?: boolean;
  /** This round is shown the tools of both kinds, so that read and write rounds share one cache. */
  isShared?: boolean;
  /** It began while the user was planning, so it is a read round whatever was asked for. */
  isPlanned?: boolean;
  /** The change that put this round's step of the plan in progress. */
  step?: StepChange;
  /** What its task message said of the workers beside it, and of what the user had just done. It outlasts a compaction. */
  preface?: string;
  /** The round, as `w1#1`, whose task it was given because the check kept failing. */
  takesOver?: string;
}

/** A digest of a round's last request, up to its `messages`-th message. */
export interface Sent {
  messages: number;
  digest: string;
}

/** On a response that no model wrote: the workers whose report it is. Empty if it holds no report. */
export interface HandedOff {
  handedOffBy?: string[];
}

/** The details of a spawn call that returned before its worker's report. */
export interface Launched extends Pick<Outcome, "corrections"> {
  background: Start;
  /** The user moved the worker to the background while the trunk waited for it. */
  isMoved?: boolean;
}

export interface Notice {
  version: number;
  /** The rounds that the user started, whose reports the trunk now expects. */
  launched?: Start[];
  /** The steps of the plan that an undo reopened, or a redo finished again. */
  changes?: object[];
  /** The run of /check that it tells of. */
  check?: CheckRun;
}

/** `partial` means that the worker reported early, because a limit was near, or that its answer was cut off. */
type Status = "done" | "partial" | "failed" | "stopped";

export interface Denial {
  /** The tool's name, and its command or path. */
  call: string;
  reason: string;
}

export interface FileVersion {
  /** The file's mode as git writes it, such as `100644`. */
  mode: string;
  /** The SHA-256 of its exact bytes, which is also their name in our store. */
  hash?: string;
  permissions?: number;
  /** The file has more than one hard link. */
  isShared?: boolean;
  /** The permissions of its folders, innermost first, for making them again. Left out if all are 755. */
  folders?: number[];
  /** In place of `hash`, where git has the content and our store does not: its id in the user's repository. */
  blob?: string;
  /** The file's size and time. It stands in for content of which no copy was kept. */
  stamp?: string;
}

/** `before` is missing for a new file, and `after` for a deleted one. */
export interface FileChange {
  path: string;
  before?: FileVersion;
  after?: FileVersion;
  /** When it was noticed, which orders the changes of workers that ran side by side. */
  at?: number;
  /** No `edit` or `write` made it. It came about during a command, and its author is unknown. */
  isObserved?: boolean;
  /** Of an observed change: git ignores the file. */
  isIgnored?: boolean;
  /** Others that may have made it: workers, or another pi. */
  alsoRunning?: string[];
}

export interface FileLog {
  /** A file has several, oldest first, only if someone else changed it in between. */
  changes: FileChange[];
  /** Why some changes may be missing from the list. */
  gap?: string;
  /** A pull or a checkout changed files too. They are not among `changes`. */
  hasArrivals?: boolean;
  /** When the first call began. Undo never removes a folder that is older than this, even if it is left empty. */
  since?: number;
}

export interface Edits {
  version: number;
  /**
   * The round that made them, as `w1#2`, if pi was killed during it. Otherwise a random name for a step of the trunk.
   */
  key: string;
  fileLog: FileLog;
}

export interface Revert {
  version: number;
  direction: "undo" | "redo";
  /** What was undone or redone. Each is a round, as `w1#2`, or the `key` of some `Edits`. */
  keys: string[];
  /** Of an undo: what it did to the files, which /redo reverses. */
  changes?: FileChange[];
  /** Of an undo: the files that it had to leave, and that a later /undo tries again. */
  left?: string[];
  /** Of an undo: what it took out of git's index, by the repository's folder. */
  unstaged?: Record<string, string[]>;
  /** Of an undo: it was of one worker, and not of a whole prompt. */
  isOfWorker?: boolean;
  /** Of a redo: the id of the entry with the undo that it reverses. */
  reverses?: string;
  /** It was made when the user moved with /tree, and chose to bring the files along. */
  isMove?: boolean;
}

export interface Spend {
  requests: number;
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  cost: number;
}

export interface Charge extends Spend {
  /** `provider/id` */
  model: string;
  /** `reply`, `compaction`, `branch_summary`, `tool`, or the kind of one of pi's `usage` entries. */
  kind: string;
  worker?: string;
}

/**
 * What a request of our own cost. It is stored under `subagent`, in a compaction's details or a custom entry's data.
 */
export interface Bill {
  version: number;
  /** What it was for, if not a compaction. */
  kind?: string;
  provider: string;
  model: string;
  usage: Usage;
}

/** Digests of the two parts of a request that come before its messages. */
export interface Head {
  tools: string;
  system: string;
}

export interface Miss {
  /** When the request was made, in milliseconds since 1970. */
  at: number;
  /** `trunk`, or a worker's number. */
  session: string;
  model: string;
  cause: "model" | "expired" | "tools" | "system" | "thinking" | "compaction" | "masking" | "history";
  /** What had been sent before and was not read from the cache, and the dollars that this cost over a hit. */
  tokens: number;
  cost: number;
}

export interface CacheNote {
  version: number;
  head?: Head;
  miss?: Miss;
}

/** A command or an edit that failed, and has not passed since. */
export interface Failure {
  kind: "test" | "last command" | "command" | "edit";
  /** Of an edit: the tool and the path. */
  command: string;
  /** The exit status or, where there is none, a few words on how it failed. */
  status?: number | string;
  /** Files changed after it, so it may no longer fail. */
  isOutdated?: boolean;
}

/** What a round's commands and edits prove. */
export interface Proof {
  failures?: Failure[];
  /** A test run that passed on the files as they were when the round ended. */
  passed?: string;
  /** Files changed after the last test run that passed. */
  isUntested?: boolean;
  /** Those files, relative to the working folder. */
  untestedFiles?: string[];
}

export interface CheckRun {
  version: number;
  command: string;
  /** It is `unproven` if it exited 0 and the status of some stage could not be had. */
  status: "passed" | "failed" | "unproven" | "blocked" | "stopped";
  /** The command's output after the user's hooks have seen it, or the reason why it was blocked. */
  output: string;
  /** Missing if the command never started. */
  durationMs?: number;
}

export interface PlanState {
  version: number;
  state: "planning" | "approved" | "off";
  /** The plan, once it is approved. */
  text?: string;
}

export interface CheckSetting {
  version: number;
  /** Null after /check off. */
  command: string | null;
}

/** How the check of a round's work ended. */
export interface CheckResult extends Omit<CheckRun, "version" | "status"> {
  /** A `deferred` one is left to the last of the workers that run side by side. */
  status: CheckRun["status"] | "deferred";
  /** Each try at the work that the check judged, in order. */
  tries: { worker: string; model: string; tier?: Tier; hasPassed: boolean }[];
  /** Retries did not mend it, so later prompts only report it. */
  isGivenUp?: boolean;
  /** It had been given up before this round, and has not passed since. */
  wasGivenUp?: boolean;
}

/** What a worker did, as the code saw it. */
export interface Activity {
  model: string;
  /** The thinking level that came with `model`. Missing if it was left to the role or the trunk. */
  thinkingLevel?: string;
  steps: number;
  cost: number;
  /** Relative to the working folder. */
  files: string[];
  denied: Denial[];
  /** Why it did not run on its first model, and the like. */
  notes: string[];
  fileLog?: FileLog;
  /** Its own charges and those of the workers that it spawned, summed by worker, model and kind. */
  bill?: Charge[];
  /** Its cache misses, and those of the workers that it spawned. */
  misses?: Miss[];
  sent?: Sent;
}

/** How a worker ended. It is also the `details` of the spawn's tool result. */
export interface Outcome extends Activity, Proof {
  version: number;
  worker: string;
  kind: Kind;
  task: string;
  round?: number;
  final?: boolean;
  /** The change that marked its step of the plan done or failed. */
  step?: StepChange;
  status: Status;
  /** Why it is not done. */
  cause?: string;
  /** How long it ran, not counting its time in the queue. */
  seconds?: number;
  check?: CheckResult;
  /** Its report is a question that it asked with `ask_user`, and that nobody was there to answer. */
  isQuestion?: boolean;
  /** The user's steering messages that it read, by the timestamps that they have in the trunk. */
  corrections?: number[];
  /** The lines added and removed, by path. */
  lines?: Record<string, [number, number]>;
  /** The model's last words, whole. */
  report: string;
}

/** What is sent in place of old history. It is stored, so that no restart or release changes a byte of it. */
export interface MaskBatch {
  version: number;
  /** `madeAfter` is the key of the newest response at the time. `boundary` is that of the oldest one left unmasked. */
  madeAfter: string;
  boundary: string;
  /**
   * The id of the last call before the boundary. A provider's request has no keys, so this finds the boundary there.
   */
  lastCall?: string;
  /** Placeholders for tool results and `!` output, by the message's key. */
  outputs: Record<string, string>;
  /** By the response's key. `calls` holds the shortened arguments, by the call's id. */
  responses: Record<string, { thinking?: "dropped"; calls?: Record<string, Record<string, unknown>> }>;
}

export const BY_THE_USER = "by the user";
