// One session of a worker, on one model, from its first request until it is shut down.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, Message } from "@mariozechner/pi-ai";
import { type AgentSession, convertToLlm } from "@mariozechner/pi-coding-agent";
import { REPORT_TEXT } from "../config/wording.ts";
import type { ModelChoice } from "../contract.ts";
import { textOf } from "../history/content.ts";
import { activateMcpTools } from "../host/mcp.ts";
import { notify } from "../host/pi.ts";
import { closeSession, promptToEnd, startExtensions, untilAborted } from "../host/session.ts";
import { historyAt, watchEntries } from "../host/tree.ts";
import { countEntry, watchCalls } from "./activity.ts";
import type { Crew, Past, Worker } from "./crew.ts";
import { createWorkerUi } from "./dialogs.ts";
import { openSession } from "./open.ts";
import { listFiles } from "./report.ts";
import { supervise } from "./supervise.ts";

export interface Attempt {
  /** What this session added. */
  messages: AgentMessage[];
  /** Where another session would go on from. */
  past: Past;
  failure?: string;
}

async function converse(worker: Worker, session: AgentSession, prompt: string, signal: AbortSignal) {
  const { start, trunk } = worker;
  await startExtensions(session, trunk, {
    uiContext: createWorkerUi(worker),
    onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
  });
  const missing = await activateMcpTools(session, worker.tools, signal);
  if (missing.length > 0) worker.activity.notes.push(REPORT_TEXT.unconnected(listFiles(missing)));
  await promptToEnd(session, prompt, signal);
}

function pastOf({ sessionManager }: AgentSession, inherited: Message[]): Past {
  const messages = convertToLlm(historyAt(sessionManager.getEntries(), sessionManager.getLeafId()));
  const isCompacted = inherited.length === 0 || sessionManager.getBranch().some(({ type }) => type === "compaction");
  return { isCompacted, own: isCompacted ? messages : messages.slice(inherited.length) };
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
  inherited: Message[],
  own: Message[],
  prompt: string,
): Promise<Attempt> {
  const opening = openSession(crew, worker, [...inherited, ...own], choice);
  const session = await untilAborted(opening, worker.signal);
  const messages: AgentMessage[] = [];
  watchEntries(session.sessionManager, (entry) => {
    worker.branch.record(entry);
    countEntry(worker, entry);
    if (entry.type === "message") messages.push(entry.message);
  });
  watchCalls(session, worker);
  const supervision = supervise(session, worker);
  const signal = AbortSignal.any([worker.signal, supervision.silence]);
  const disconnect = worker.inbox.connect(session.agent);

  const crash = await untilAborted(converse(worker, session, prompt, signal), signal).then(
    () => undefined,
    (error: Error) => error.message,
  );
  supervision.end();
  disconnect();
  await closeSession(session);
  const last = messages.findLast((message) => message.role === "assistant");
  return {
    messages,
    past: pastOf(session, inherited),
    failure: findFailure(last, supervision.silence.reason ?? crash),
  };
}
