// Reads the arguments of /workers, and answers on the screen or in text.
import { answer, outputMode } from "../host/output.ts";
import { notify } from "../host/pi.ts";
import { plain } from "./text.ts";
import { act, type Verb } from "./workers-actions.ts";
import { type Desk, factsOf, listWorkers, type Row, rowText } from "./workers-list.ts";
import { transcriptOf } from "./workers-transcript.ts";

const FORM = /^(?:(stop|send|undo|jump)\s+)?(w\d+)(?:\s+(.*))?$/is;
const USAGE = "Use /workers, /workers w2, /workers stop|undo|jump w2, or /workers send w2 <text>.";

async function say({ ctx }: Desk, text: string, failed = false): Promise<void> {
  if (failed) notify(ctx, plain(text), "error");
  else await answer(ctx, plain(text));
}

async function perform(desk: Desk, verb: Verb, row: Row, text?: string): Promise<void> {
  const { line, failed } = await act(desk, verb, row, text);
  await say(desk, line, failed);
}

export async function runCommand(desk: Desk, args: string): Promise<void> {
  const [form, word, name, text] = FORM.exec(args) ?? [];
  // The pattern admits no other word.
  const verb = word?.toLowerCase() as Verb | undefined;
  if ((args && !form) || (text && verb !== "send")) return say(desk, USAGE, true);
  const rows = listWorkers(desk);
  const row = rows.find(({ worker }) => worker === name?.toLowerCase());
  if (name && !row) return say(desk, `This session has no worker ${name}.`, true);
  if (rows.length === 0) return say(desk, "This session has no workers yet.");
  if (verb && row) return perform(desk, verb, row, text);
  if (outputMode(desk.ctx) === "terminal") {
    const { browse } = await import("./workers-screen.ts");
    const destination = await browse(desk, row);
    return destination && perform(desk, "jump", destination);
  }
  if (!row) return say(desk, rows.map(rowText).join("\n"));
  return say(desk, [rowText(row), factsOf(row), ...transcriptOf(desk, row).map(({ text }) => text)].join("\n"));
}
