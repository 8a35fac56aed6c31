// One worker's life, from its first request to its outcome.
import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, Message } from "@mariozechner/pi-ai";
import { FORMAT_VERSION, type Outcome } from "../branch/format.ts";
import { BRIEF_TEXT } from "../config/wording.ts";
import { textOf } from "../history/content.ts";
import { notify } from "../host/pi.ts";
import { activateMcpTools, closeSession, promptToEnd, startExtensions } from "../host/session.ts";
import { watchEntries } from "../host/tree.ts";
import { type Change, changesIn } from "../tools/shared-state.ts";
import { countEntry } from "./activity.ts";
import type { Crew, Worker } from "./crew.ts";
import { openSession } from "./open.ts";

export interface SpawnDetails extends Outcome {
  /** What the worker did to the notes and the plan. Without the orchestrator, nothing else stores it. */
  changes: Change[];
}

async function converse(crew: Crew, worker: Worker, history: Message[], messages: AgentMessage[]): Promise<void> {
  const { start, signal, trunk } = worker;
  const [choice] = worker.placement.models;
  if (!choice) throw new Error("No model is selected.");
  worker.activity.model = `${choice.model.provider}/${choice.model.id}`;
  const session = await openSession(crew, worker, history, choice);
  watchEntries(session.sessionManager, (entry) => {
    worker.branch.record(entry);
    countEntry(worker.activity, entry);
    if (entry.type === "message") messages.push(entry.message);
  });
  const abort = (): void => void session.abort();
  signal.addEventListener("abort", abort);
  try {
    await startExtensions(session, trunk, {
      onError: ({ extensionPath, error }) => notify(trunk, `${start.worker}: ${extensionPath}: ${error}`, "warning"),
    });
    await activateMcpTools(session, worker.tools, signal);
    signal.throwIfAborted();
    await promptToEnd(session, BRIEF_TEXT.task(start.worker, start.task));
  } finally {
    signal.removeEventListener("abort", abort);
    await closeSession(session);
  }
}

function causeOfFailure(last: AssistantMessage | undefined): string | undefined {
  if (last?.stopReason === "error") return last.errorMessage ?? "the provider failed";
  return last && textOf(last.content).trim() ? undefined : "the model gave an empty answer";
}

/** Never throws: whatever happens becomes the outcome. */
export async function runWorker(crew: Crew, worker: Worker, history: Message[]): Promise<SpawnDetails> {
  const messages: AgentMessage[] = [];
  const crash = await converse(crew, worker, history, messages).catch((error: Error) => error.message);
  const last = messages.findLast((message) => message.role === "assistant");
  const cause = worker.signal.aborted ? "by the user" : (crash ?? causeOfFailure(last));
  const { worker: id, kind, task } = worker.start;
  const outcome: Outcome = {
    version: FORMAT_VERSION,
    worker: id,
    kind,
    task,
    status: worker.signal.aborted ? "stopped" : cause ? "failed" : "done",
    cause,
    report: textOf(last?.content ?? "").trim(),
    ...worker.activity,
  };
  worker.branch.end(outcome);
  return { ...outcome, changes: changesIn(messages) };
}
