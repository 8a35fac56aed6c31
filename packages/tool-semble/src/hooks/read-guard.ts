import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import {
  DEFAULT_MAX_BYTES,
  type ExtensionAPI,
  type ExtensionContext,
  isToolCallEventType,
} from "@mariozechner/pi-coding-agent";
import { once } from "../engines/once.ts";
import { locate } from "../paths.ts";
import { aroundResultHooks, editToolDescriptions, isOnlyAsked, withText } from "./host.ts";
import { isLocalCall, isReplaced } from "./local-call.ts";
import { canCall } from "./orchestrator.ts";
import type { SearchTracker } from "./search-tracker.ts";

const MAX_FILE_BYTES = 10_000_000;
const CHARACTERS_PER_TOKEN = 4;
/** The tokens that the model writes to ask again, and the number of later requests assumed to resend what it read. */
const RETRY_TOKENS = 100;
const STEPS_AHEAD = 10;
/** After a refusal, about this share of the file is read anyway. */
const SHARE_STILL_READ = 1 / 2;
/** A refusal is a guess that the model needs only a part, so it must stand to save this many times its price. */
const MARGIN = 5;
/** Anthropic's ratios stand in for a model with no prices. */
const UNPRICED = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 };

const PIS_ADVICE = "Use offset/limit for large files.";
const GUARDED_ADVICE = "Without offset/limit, a very long source file may give only its outline.";

const languages = once(() => import("../engines/embedded/languages.ts"));
const outliner = once(() => import("../lookup/symbols.ts"));

/**
 * Answers a read of a whole long source file with the file's outline. The outline reveals the file's contents, so the
 * read first passes the user's permission hooks, and only its result is replaced.
 */
export function registerReadGuard(pi: ExtensionAPI, tracker: SearchTracker, threshold: number): void {
  pi.on("before_provider_request", ({ payload }, ctx) => {
    if (canCall(pi, ctx, "semble_search") && !isReplaced(pi, "read"))
      editToolDescriptions(payload, (text) => text.replace(PIS_ADVICE, GUARDED_ADVICE));
  });

  // Decided before any call of the response runs, so that it does not depend on which of them ends first.
  const refusals = new WeakMap<object, { call: string; text: string }>();
  pi.on("tool_call", async (event, ctx) => {
    if (!isToolCallEventType("read", event)) return;
    const { path, offset, limit } = event.input;
    if (typeof offset === "number" || typeof limit === "number") return;
    if (!canCall(pi, ctx, "semble_search") || !isLocalCall(pi, event) || isOnlyAsked(event)) return;
    try {
      const file = (await locate(path, ctx.cwd)).path;
      const text = tracker.covers(file) ? undefined : await refusalFor(file, threshold, ctx);
      if (text) refusals.set(event.input, { call: JSON.stringify(event.input), text });
    } catch {
      // Throwing would block the call. Let `read` report a missing or unreadable file itself.
    }
  });

  aroundResultHooks(pi, (result, runHooks) => {
    const refusal = refusals.get(result.input);
    // A later hook may have sent the read to another file, or given it a range.
    const stands = refusal?.call === JSON.stringify(result.input) && !result.isError;
    return runHooks(stands ? { ...withText(result, refusal.text, {}), isError: true } : result);
  });
}

function isNamedByUser(file: string, { sessionManager }: ExtensionContext): boolean {
  const name = new RegExp(String.raw`(?<![\w.-])${basename(file).replace(/[^\w]/g, "\\$&")}(?![\w-])`, "i");
  const texts = sessionManager.getBranch().flatMap((entry) => {
    const content = entry.type === "message" && entry.message.role === "user" ? entry.message.content : [];
    return typeof content === "string"
      ? content
      : content.flatMap((block) => (block.type === "text" ? block.text : []));
  });
  return texts.some((text) => name.test(text));
}

/** Weighs the tokens that a refusal keeps out of the history against its price: the outline, and an extra request. */
function refusalSavesMoney(text: string, refusal: string, ctx: ExtensionContext): boolean {
  const { input, output, cacheRead, cacheWrite } = ctx.model?.cost.input ? ctx.model.cost : UNPRICED;
  const read = cacheRead || input;
  const perCharacter = (Math.max(input, cacheWrite) + STEPS_AHEAD * read) / CHARACTERS_PER_TOKEN;
  const saving = (1 - SHARE_STILL_READ) * text.length * perCharacter;
  const request = (ctx.getContextUsage()?.tokens ?? 0) * read + RETRY_TOKENS * output;
  return saving > MARGIN * (request + refusal.length * perCharacter);
}

async function refusalFor(file: string, threshold: number, ctx: ExtensionContext): Promise<string | undefined> {
  const { kindOfFile } = await languages();
  const info = await stat(file);
  if (kindOfFile(file) !== "code" || !info.isFile() || info.size > MAX_FILE_BYTES) return;
  const text = new TextDecoder().decode(await readFile(file)).replaceAll("\r\n", "\n");
  const lines = text.split("\n").length - (text.endsWith("\n") ? 1 : 0);
  if (lines <= threshold || text.includes("\0") || isNamedByUser(file, ctx)) return;
  const outline = (await outliner())
    .symbolsOf(file, text)
    .filter(({ kind, owners }) => kind !== "value" || owners.length === 0)
    .map(({ name, line, end, owners }) => `${" ".repeat(owners.length)}${line}${end > line ? `-${end}` : ""} ${name}`);
  const advice = `Not read: ${lines} lines. Give semble_search the names you need, or read a range (offset, limit); offset=1 reads from the top. Its outline:`;
  const refusal = [advice, ...outline].join("\n");
  return refusal.length <= DEFAULT_MAX_BYTES && refusalSavesMoney(text, refusal, ctx) ? refusal : undefined;
}
