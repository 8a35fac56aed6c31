// A session that begins with a pasted log: is the paste paid for once?
import type { Host } from "../../test/support/hosts.ts";
import type { Project } from "./project.ts";
import { type Charge, replay } from "./replay.ts";
import { table, totalsOf } from "./report.ts";
import { listRows } from "./rows.ts";
import { createWriter } from "./text.ts";
import { loadWorkloads } from "./workload.ts";

/** The first `prompts` of the workload `task` are replayed. */
export const PASTE = { name: "paste", task: "relay-click-1", prompts: 4 };

const LOG = { tokens: 30_000, lines: 1500 };

function withPaste({ prompts: [first, ...rest], ...project }: Project): Project {
  const message = `${first.message}\n${createWriter(5).lines(LOG.tokens, LOG.lines).trim()}`;
  return { ...project, prompts: [{ ...first, message }, ...rest] };
}

export async function replayPaste(host: Host, context: object): Promise<string> {
  const { name, prompts } = loadWorkloads().find(({ name }) => name === PASTE.task);
  const workload = { name, prompts: prompts.slice(0, PASTE.prompts) };
  const bills: Charge[][] = [];
  for (const row of listRows(context).filter(({ name }) => name === "plain" || name === "ours"))
    bills.push(await replay(workload, { ...row, prepare: withPaste }, host));
  const lines = workload.prompts.map((_, last) => {
    const [plain, ours] = bills.map((charges) => totalsOf(charges.filter(({ prompt }) => prompt <= last)).dollars);
    return [String(last), plain.toFixed(3), ours.toFixed(3), (ours / plain).toFixed(3)];
  });
  return table([`${PASTE.name}: ${LOG.lines} lines, with follow-ups`, "Plain pi", "Ours", "Ratio"], lines);
}
