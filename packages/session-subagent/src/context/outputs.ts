// Saves what a request leaves out, so that the model can get it back.

import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  type ExtensionAPI,
  type ExtensionContext,
  getAgentDir,
  type SessionEntry,
} from "@mariozechner/pi-coding-agent";
import { sweep, writeOnce, writeWhole } from "../host/files.ts";
import { lazy } from "../host/lazy.ts";
import { messagesOn, pathTo } from "../store/history.ts";
import { outcomeIn, startIn } from "../store/reader.ts";
import { textOf } from "../text/content.ts";

/** Saves a text and returns its path. Throws if it cannot. */
export type SaveText = (text: string) => string;

const MAX_BYTES = 1_000_000_000;
const SAVED_NAME = /outputs(?:-\w+)?[\\/]+(\d{15})\.txt/g;

const summariser = lazy(() => import("./summary.ts"));
const outputsFolder = (): string => join(getAgentDir(), "outputs");
const sweepOutputs = lazy(() => sweep([outputsFolder()], MAX_BYTES));

let temporary: string | undefined;

function folderFor(trunk: ExtensionContext): string {
  if (trunk.sessionManager.getSessionFile()) return outputsFolder();
  // `--no-session` asks that nothing be kept.
  if (!temporary) process.once("exit", () => temporary && rmSync(temporary, { recursive: true, force: true }));
  temporary ??= mkdtempSync(join(tmpdir(), "pi-outputs-"));
  return temporary;
}

/** Decimal digits take fewer tokens than hexadecimal ones. */
const nameFor = (text: string): string =>
  String(createHash("sha256").update(text).digest().readUIntBE(0, 6)).padStart(15, "0");

/** A file's name is a hash of its text, so a placeholder that holds the path never changes, and stays cached. */
export function saverFor(trunk: ExtensionContext): SaveText {
  return (text) => {
    const file = join(folderFor(trunk), `${nameFor(text)}.txt`);
    writeOnce(file, text);
    void sweepOutputs();
    return file;
  };
}

/** Each text of an entry that may have been saved. */
function textsIn(entry: SessionEntry): string[] {
  const stored = [outcomeIn(entry)?.report ?? [], startIn(entry)?.task ?? []].flat();
  if (entry.type !== "message") return entry.type === "custom_message" ? [...stored, textOf(entry.content)] : stored;
  const { message } = entry;
  if (message.role === "bashExecution") return [message.output];
  if (message.role !== "assistant" && message.role !== "user" && message.role !== "toolResult") return [];
  const calls = message.role === "assistant" ? message.content.filter((block) => block.type === "toolCall") : [];
  const values = calls.flatMap((call) => Object.values(call.arguments ?? {}));
  const text = textOf(message.content);
  return [
    ...stored,
    text,
    text.trim(),
    ...values.map((value) => (typeof value === "string" ? value : JSON.stringify(value))),
  ];
}

async function rebuild(name: string, entries: SessionEntry[]): Promise<string | undefined> {
  for (const entry of entries.toReversed()) {
    const text = textsIn(entry).find((one) => one && nameFor(one) === name);
    if (text) return text;
  }
  const compaction = entries.find((entry) => entry.type === "compaction" && entry.summary.includes(name));
  return compaction && (await summariser()).fullTranscript(messagesOn(pathTo(entries, compaction.id)));
}

/** Before a call that names a saved file which is gone, writes it again from the session. */
export function restoreOutputs(pi: ExtensionAPI, trunk?: ExtensionContext): void {
  pi.on("tool_call", async ({ input }, ctx) => {
    for (const [, name = ""] of JSON.stringify(input).matchAll(SAVED_NAME)) {
      try {
        const file = join(folderFor(trunk ?? ctx), `${name}.txt`);
        if (existsSync(file)) continue;
        const text = await rebuild(name, [
          ...(trunk?.sessionManager.getEntries() ?? []),
          ...ctx.sessionManager.getEntries(),
        ]);
        if (text) writeWhole(file, text);
      } catch {
        // Throwing would block the call. Let it run, and report the missing file itself.
      }
    }
  });
}
