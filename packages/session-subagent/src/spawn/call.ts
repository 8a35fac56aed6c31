import type { AgentToolUpdateCallback } from "@mariozechner/pi-agent-core";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import type { MODES } from "../branch/format.ts";
import type { Kind, PLACEMENT, Placement, Progress, Tier } from "../contract.ts";
import type { Worker } from "../worker/crew.ts";

export interface SpawnArgs {
  /** Empty only if there is no request to stand in for it. */
  task: string;
  final?: boolean;
  mode?: (typeof MODES)[number];
  tier?: Tier;
  role?: string;
  resume?: string;
  background?: boolean;
  isolate?: boolean;
  [PLACEMENT]?: Placement;
}

export interface SpawnCall {
  kind: Kind;
  args: SpawnArgs;
  /** Of the session that made the call: the trunk's, or `parent`'s. */
  ctx: ExtensionContext;
  parent?: Worker;
  signal?: AbortSignal;
  onUpdate?: AgentToolUpdateCallback<{ progress: Progress }>;
}
