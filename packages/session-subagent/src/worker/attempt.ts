// One session of a worker, on one model, from its first request until it is shut down.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage } from "@mariozechner/pi-ai";
import type { AgentSession } from "@mariozechner/pi-coding-agent";
import { isSpawnTool } from "../branch/reader.ts";
import { REPORT_TEXT } from "../config/wording.ts";
import type { ModelChoice } from "../contract.ts";
import { textOf } from "../history/content.ts";
import { activateMcpTools } from "../host/mcp.ts";
import { notify } from "../host/pi.ts";
import { type Prompt, promptToEnd, startExtensions, stopExtensions, untilAborted } from "../host/session.ts";
import { watchEntries } from "../host/tree.ts";
import { countEntry, watchCalls } from "./activity.ts";
import type { Crew, Worker } from "./crew.ts";
import { createWorkerUi } from "./dialogs.ts";
import { openSession } from "./open.ts";
import { listFiles } from "./report.ts";
import type { Seed } from "./seed.ts";
import { supervise } from "./supervise.ts";
import { closeOrKeepWarm } from "./warmth.ts";

/** Calls of these may overlap. */
const LOOKING = /^(?:read|grep|find|ls|git_read|diff|semble_\w+|get_skill_detail|search_tools|describe_tools)$/;

export interface Attempt {
  /** What this session added. */
  messages: AgentMessage[];
  failure?: string;
}

async function converse(worker: Worker, session: AgentSession, prompt: Prompt, signal: AbortSignal) {
  const { start, trunk } = worker;
  await startExtensions(session, trunk, {
    uiContext: createWorkerUi(worker),
    onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
  });
  const missing = await activateMcpTools(session, worker.tools, signal);
  if (missing.length > 0) worker.activity.notes.push(REPORT_TEXT.unconnected(listFiles(missing)));
  await promptToEnd(session, prompt, signal);
}

/** pi runs the calls of a response at once, unless one of their tools is marked. It may make its tools anew at any turn. */
function keepCallsInOrder({ agent }: AgentSession): void {
  agent.subscribe(({ type }) => {
    for (const tool of type === "turn_start" ? agent.state.tools : []) {
      if (!LOOKING.test(tool.name) && !isSpawnTool(tool.name)) tool.executionMode = "sequential";
    }
  });
}

function findFailure(last: AssistantMessage | undefined, crash: string | undefined): string | undefined {
  const hasEnded = last?.stopReason === "stop" || last?.stopReason === "length";
  // A finished report stands, even if an extension hangs or throws after it.
  if (hasEnded && textOf(last.content).trim()) return undefined;
  if (crash) return crash;
  if (last?.stopReason === "error") return last.errorMessage ?? "the provider failed";
  return hasEnded ? "the model gave an empty answer" : "an extension ended it before its report";
}

export async function attempt(
  crew: Crew,
  worker: Worker,
  choice: ModelChoice,
  history: Omit<Seed, "preface">,
  prompt: Prompt,
): Promise<Attempt> {
  const opening = openSession(crew, worker, history, choice);
  const session = await untilAborted(opening, worker.signal);
  const messages: AgentMessage[] = [];
  watchEntries(session.sessionManager, (entry) => {
    worker.branch.record(entry);
    countEntry(worker, entry);
    if (entry.type === "message") messages.push(entry.message);
  });
  watchCalls(session, worker);
  keepCallsInOrder(session);
  const supervision = supervise(session, worker);
  const signal = AbortSignal.any([worker.signal, supervision.silence]);
  const disconnect = worker.inbox.connect(session.agent);

  const crash = await untilAborted(converse(worker, session, prompt, signal), signal).then(
    () => undefined,
    (error: Error) => error.message,
  );
  supervision.end();
  disconnect();
  await stopExtensions(session);
  const last = messages.findLast((message) => message.role === "assistant");
  const failure = findFailure(last, supervision.silence.reason ?? crash);
  if (failure) session.dispose();
  else closeOrKeepWarm(crew, worker, session);
  return { messages, failure };
}
