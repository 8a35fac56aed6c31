// All that the orchestrator may import. Packages share no module instances, so it holds only types and keys.

import type { ThinkingLevel } from "@mariozechner/pi-agent-core";
import type { Api, Model } from "@mariozechner/pi-ai";
import type { ExtensionAPI, ExtensionContext, SessionManager } from "@mariozechner/pi-coding-agent";

/** From the cheapest up. */
export const TIERS = ["low", "medium", "high"] as const;
export type Tier = (typeof TIERS)[number];

/** pi 0.73 lacks the last. */
export const THINKING_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"] as const;

export const KINDS = ["read", "write", "full"] as const;
export type Kind = (typeof KINDS)[number];

export const SPAWN_TOOLS: Record<Kind, string> = {
  read: "spawn_read_sub_agent",
  write: "spawn_write_sub_agent",
  full: "spawn_full_sub_agent",
};

export const NEVER_FOR_READERS = ["edit", "write", SPAWN_TOOLS.write, SPAWN_TOOLS.full];

/** They reach only active tools, so whoever restricts a session leaves them active. */
export const GATEWAY_TOOLS = ["search_tools", "describe_tools", "execute_tool"];

/** Only workers have this tool, and they need no grant for it. */
export const ASK_USER = "ask_user";

export const TOOL_LISTS = ["common", "readExtra", "writeExtra", "mainExtra"] as const;
export type ToolList = (typeof TOOL_LISTS)[number];

/** Those whose tools `tools.json` decides. A full worker has them all. */
export const HOLDERS = ["trunk", "read", "write"] as const;
export type Holder = (typeof HOLDERS)[number];
/** What the user reads and types for each. */
export const HOLDER_NAMES: Record<Holder, string> = { trunk: "main", read: "read", write: "write" };

export type SettingsScope = "user" | "project";

/** Gives a holder the tools that a name or glob matches, or takes them back. */
export interface Grant {
  holder: Holder;
  name: string;
  isGiven: boolean;
}

export interface Saved {
  file: string;
  /** The grants that the project's file undoes. */
  overridden: Grant[];
}

/** A role file. Its tools and model are as they were written. */
export interface Role {
  name: string;
  description: string;
  instructions: string;
  tools?: string[];
  disallowedTools?: string[];
  model?: string;
  thinking?: string;
  /** The names of skills that come with its instructions. */
  skills?: string[];
  /** Its shell only reads, whatever its kind. */
  isReadOnly?: boolean;
  maxSteps?: number;
}

/** A setting, with the files that shaped it, the user's first. No file means the default. */
export interface Sourced<T> {
  value: T;
  files: string[];
}

export const READ_ONLY_MODES = ["auto", "sandbox", "commands", "prompt"] as const;
export type ReadOnlyMode = (typeof READ_ONLY_MODES)[number];

/** `strict`: the trunk only delegates. `light`: it works too. `off`: no orchestrator. `plain`: none of our packages. */
export const ORCHESTRATOR_MODES = ["strict", "light", "off", "plain"] as const;
export type OrchestratorMode = (typeof ORCHESTRATOR_MODES)[number];

/** Emit a `ModeQuery` on this channel of the trunk's `pi.events`. The orchestrator fills in the rest, at once. */
export const MODE_CHANNEL = "pi-subagent:mode";

/** The orchestrator emits the new mode on this channel when the user switches. */
export const SWITCH_CHANNEL = "pi-subagent:switch";

export interface ModeQuery {
  ctx: ExtensionContext;
  mode?: OrchestratorMode;
  /** The only tools that the trunk may see and call. Undefined while it is not restricted. */
  trunkTools?(): string[] | undefined;
  /** Switches the trunk's tools on again, if an extension has set a list that knows nothing of them. */
  equipTrunk?(): void;
  /** Places a task that no spawn call brings. Undefined while the trunk does not delegate. */
  place?(task: string, tier?: Tier): Placement | undefined;
}

/** Marks a call that our code puts to the gates, and no model made: a `read` that will not run, or the check. */
export const ONLY_ASKED = Symbol.for("pi-subagent.only-asked");

export interface Limits {
  steps: number;
  dollars: number;
  minutes: number;
  parallel: number;
  /** The minutes for which a model may send nothing. */
  silence: number;
}

export interface Settings {
  /** Names and globs, in order. One that starts with `-` takes away what it matches. */
  tools: Record<ToolList, Sourced<string[]>>;
  /** `provider/id`, with an optional `:thinking-level`, in fallback order. Empty where no file sets the tier. */
  routing: Record<Tier, Sourced<string[]>>;
  limits: Limits;
  /** Each is enforced: a project can add its mode to the user's, but not take the user's away. */
  readOnly: Sourced<ReadOnlyMode[]>;
  sandboxNetwork: boolean;
  excludeExtensions: string[];
  /** The shell command that judges a worker's changes. */
  check?: string;
  /** The mode that a session starts in. */
  orchestrator?: OrchestratorMode;
}

export interface ModelChoice {
  model: Model<Api>;
  thinkingLevel?: ThinkingLevel;
  /** The lowest of the task's tiers that has it at this thinking level. */
  tier?: Tier;
}

/** The models for a task, in fallback order. */
export type Router = (task: string, tier?: Tier) => ModelChoice[];

/** The place in a session tree from which a worker's branch grows. */
export interface Workspace {
  tree: SessionManager;
  forkId: string | null;
}

/** The key under which the orchestrator attaches a `Placement` to a spawn call. A model cannot forge a symbol. */
export const PLACEMENT = Symbol.for("pi-subagent.placement");

export interface Placement {
  models: ModelChoice[];
  workspace: Workspace;
  /** For the workers that this one spawns. */
  route: Router;
  /** The user has pinned a tier, so a resumed worker does not keep another model. */
  isPinned?: boolean;
}

/** Emit a function on this channel of `pi.events`. The sub-agent extension calls it with its `Services`, at once. */
export const SERVICES_CHANNEL = "pi-subagent:services";

export interface Services {
  settings(ctx: ExtensionContext): Settings;
  /** The tools that the trunk, or a kind of worker, may have: none that the user or an extension has switched off. */
  toolsOf(holder: "trunk" | Kind, ctx: ExtensionContext): string[];
  /** The names of the tools that the sub-agent and search packages bring. */
  ownTools(): string[];
  /** Whether a `-name` in `tools.json` matches the tool. */
  isTakenAway(tool: string, ctx: ExtensionContext): boolean;
  /** Edits `tools.json`, with effect at once. If it rejects, the file is as it was. */
  saveTools(grants: Grant[], scope: SettingsScope, ctx: ExtensionContext): Promise<Saved>;
  /** Trusts the project for good, with effect at once. Resolves to a line for the user. */
  trustProject(ctx: ExtensionContext): Promise<string>;
  /** Calls `listener` when a decision about trust has changed the settings. */
  onTrustChange(listener: (ctx: ExtensionContext) => void): void;
  /** Reads `provider/id[:thinking-level]`. Returns that one of `models`, or why there is none. */
  parseModelName(name: string, models: Model<Api>[]): ModelChoice | string;
  forkWorkspace(ctx: ExtensionContext): Workspace;
  /** The check in force, and the file that sets it. One that `/check` set or switched off (null) has no file. */
  checkOf(ctx: ExtensionContext): { command?: string | null; file?: string };
  /** What holds a read worker's shell on this machine, in words for the user. */
  describeReadOnly(ctx: ExtensionContext): Promise<string>;
}

/** The sub-agent extension emits a `ReusableExtension[]` on this channel, to which our extensions add themselves. */
export const REUSABLE_CHANNEL = "pi-subagent:reusable-extensions";

/** One of our extensions. Workers do not borrow it from the trunk: each runs `factory`, if there is one. */
export interface ReusableExtension {
  url: string;
  factory?: (pi: ExtensionAPI) => void;
}

/** A `CostCheckpoint` is emitted on this channel of the trunk's `pi.events` when a worker, a plan step or a prompt ends. */
export const CHECKPOINT_CHANNEL = "cost_checkpoint";

/** Emit `{ label }` on this channel to get a checkpoint with that label, at once. */
export const CHECKPOINT_REQUEST_CHANNEL = "cost_checkpoint_request";

export interface CostCheckpoint {
  type: typeof CHECKPOINT_CHANNEL;
  label: string;
  /** Since the last checkpoint, or since the session was opened. */
  deltaTokens: number;
  cumulativeTokens: number;
  cumulativeCost: number;
}

/** A `Progress` is emitted on this channel of the trunk's `pi.events` when a worker is spawned, moves on or ends. */
export const PROGRESS_CHANNEL = "pi-subagent:progress";

export interface Progress {
  worker: string;
  kind: Kind;
  task: string;
  round?: number;
  /** The worker that spawned it, if the trunk did not. */
  parent?: string;
  status: "queued" | "running" | "done" | "partial" | "failed" | "stopped";
  /** `provider/id`. Empty while it is queued. */
  model: string;
  /** Its latest tool call, in a few words. Empty before the first. */
  step: string;
  /** What it has asked from the background, and waits for. */
  question?: string;
  steps: number;
  seconds: number;
  cost: number;
}
