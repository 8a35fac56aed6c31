// Cuts a long tool result as it is stored, so that no later request pays for it and the cache is never broken.
// The user's hooks get the whole text first, and only what they hand on is cut or saved.

import { createReadStream } from "node:fs";
import { readFile, stat } from "node:fs/promises";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { type ExtensionAPI, truncateTail } from "@mariozechner/pi-coding-agent";
import type { ContextSettings, Keep } from "../config/schemas.ts";
import { aroundResultHooks, withText } from "../host/hooks.ts";
import { lazy } from "../host/lazy.ts";
import { editDescriptions } from "../host/payload.ts";
import { parentCallOf, SHELLS } from "../host/tools.ts";
import { textOf } from "../text/content.ts";
import type { Cut } from "./cut.ts";
import type { SaveText } from "./outputs.ts";
import type { Scope, Stage } from "./stage.ts";

/** These bound or page their own results, or are of no use in part. */
const LEFT_ALONE = /^(?:spawn_\w+_sub_agent|semble_\w+|get_skill_detail|describe_tools|git_read|diff|scratchpad|task)$/;

// pi's notes are read from the text, since the old host drops the details of a failed command.
const SHELL_STATUS = /\n\nCommand (?:exited|timed out|aborted|terminated).{0,300}$/;
const SHELL_NOTE = /\n\n\[Showing .{1,100}\. Full output: (.{1,1000}[\\/]pi-[\w-]+\.log)\]$/;
const READ_NOTE = /\n\n\[Showing lines 1-\d+ of (\d+).{1,100}\]$/;

const SHELL_LIMITS = /Output is truncated to last \d+ lines or \d+KB .*? saved to a temp file\./;
const READ_LIMITS = /output is truncated to (\d+ lines or \d+KB) \(whichever is hit first\)\./;

const LOG_CHARS = 8000;
/**
 * The limit for output that the model chose to see, as with `cat`. It is higher, since asking again costs a whole step.
 */
const ASKED_CHARS = 20_000;
/** The hooks get a log as one string. Of a longer one, they and the model get only the end that pi kept. */
const MAX_LOG_BYTES = 10_000_000;

const cutter = lazy(() => import("./cut.ts"));
const cutText = async (text: string, cut: Cut): Promise<string> => (await cutter()).cutText([text], cut);

type Input = Record<string, unknown>;

export function ruleFor(tool: string, rules: ContextSettings["truncate"]): { keep: Keep; chars: number } {
  const own = rules[tool.toLowerCase()];
  if (SHELLS.includes(tool)) return { keep: "failures", chars: LOG_CHARS, ...own };
  // Generous, because a model that needs the rest pays for a whole step more.
  if (tool === "read") return { keep: "head", chars: 32_000, ...own };
  if (LEFT_ALONE.test(tool)) return { keep: own ? "ends" : "all", chars: 16_000, ...own };
  return { keep: "ends", chars: 16_000, ...rules["*"], ...own };
}

/** Lines of source code that mention an error are no failures. What the user set holds for every command. */
async function shellRuleFor(
  command: string,
  own: ContextSettings["truncate"][string] = {},
): Promise<Omit<Cut, "path">> {
  const { isAsked, hasSource, hasLog } = (await cutter()).describeOutput(command);
  const keep = own.keep === "all" ? undefined : own.keep;
  return {
    keep: keep ?? (hasLog ? "failures" : "ends"),
    chars: own.chars ?? (isAsked ? ASKED_CHARS : LOG_CHARS),
    hasSource,
  };
}

const shellLimits = (asked: number, log: number): string =>
  `Output over ${asked} characters${log === asked ? "" : ` (a log: ${log})`} is cut, and saved whole to a file.`;

function describeLimits(tool: string, description: string, rules: ContextSettings["truncate"]): string {
  const { keep, chars } = ruleFor(tool, rules);
  if (keep === "all") return description;
  if (tool === "read")
    return description.replace(
      READ_LIMITS,
      (_all, limits) => `output is truncated to ${chars} characters or, with offset/limit, ${limits}.`,
    );
  if (!SHELLS.includes(tool)) return description;
  return description.replace(SHELL_LIMITS, shellLimits(rules[tool]?.chars ?? ASKED_CHARS, chars));
}

/**
 * A read may be cut without saving it only if the file holds the same text. Another extension may have made or edited
 * the result.
 */
async function fileStartsWith(path: string, text: string): Promise<boolean> {
  const info = await stat(path).catch(() => undefined);
  if (!info?.isFile()) return false;
  return (await buffer(createReadStream(path, { end: Buffer.byteLength(text) }))).toString().startsWith(text);
}

const continueNote = (shown: number, total: number, path: string): string =>
  `[Lines 1-${shown} of ${total} in ${path}. Use offset=${shown + 1} to continue.]`;

async function cutRead(text: string, path: string, chars: number): Promise<string | undefined> {
  const total = Number(READ_NOTE.exec(text)?.[1] ?? text.split("\n").length);
  const end = text.lastIndexOf("\n", chars - continueNote(total, total, path).length - 3);
  // No offset leads into the middle of a line.
  if (end <= 0) return text;
  const head = text.slice(0, end);
  if (await fileStartsWith(path, head)) return `${head}\n\n${continueNote(head.split("\n").length, total, path)}`;
}

function splitStatus(text: string): { output: string; status: string } {
  const status = SHELL_STATUS.exec(text)?.[0] ?? "";
  return { output: text.slice(0, text.length - status.length), status };
}

interface Log {
  path: string;
  output: string;
  status: string;
}

/** pi keeps the end of a long output, and names a file with all of it. A failure may lie anywhere in that file. */
async function readLog(text: string): Promise<Log | undefined> {
  const { output: shown, status } = splitStatus(text);
  const note = SHELL_NOTE.exec(shown);
  if (!note?.[1]) return undefined;
  const info = await stat(note[1]);
  if (!info.isFile() || info.size > MAX_LOG_BYTES) return undefined;
  const output = await readFile(note[1], "utf8");
  // The command itself may have printed such a note, or have run on another machine.
  return note.index > 0 && output.includes(shown.slice(0, note.index)) ? { path: note[1], output, status } : undefined;
}

async function cutShell(text: string, rule: Omit<Cut, "path">, save: SaveText, log?: Log): Promise<string> {
  if (text.length <= rule.chars) return text;
  const { output, status } = splitStatus(text);
  // pi's own file will do, unless a hook has changed the text.
  const path = output === log?.output ? log.path : save(output);
  return (await cutText(output, { ...rule, chars: rule.chars - status.length, path })) + status;
}

/** For a whole log that cannot be saved, and may be far too long to send. */
function keepEnd(text: string): string {
  const { content, truncated } = truncateTail(text);
  return truncated ? `[Only the end is shown. The rest could not be saved.]\n${content}` : text;
}

/** A call through the gateway follows the rule of the tool that it reaches. */
function unwrapGatewayCall(tool: string, input: Input): { tool: string; input: Input } {
  return tool === "execute_tool" ? { tool: String(input.id), input: Object(input.params) } : { tool, input };
}

export function truncateResults(pi: ExtensionAPI, scope: Scope): void {
  aroundResultHooks(pi, async (raw, runHooks, ctx) => {
    const { truncation, truncate } = scope.settings(ctx);
    const { tool, input } = unwrapGatewayCall(raw.toolName, raw.input);
    const { keep, chars } = ruleFor(tool, truncate);
    // A script reads the result of a call that has a parent, and the model does not.
    if (!truncation || keep === "all" || scope.isPlain(ctx) || parentCallOf(raw)) return runHooks(raw);

    const log = SHELLS.includes(raw.toolName) ? await readLog(textOf(raw.content)).catch(() => undefined) : undefined;
    const result = await runHooks(log ? withText(raw, log.output + log.status) : raw);
    const whole = textOf(result.content);
    if (whole.length <= chars) return result;
    const save = scope.saver(ctx);

    const shorten = async (): Promise<string> => {
      if (SHELLS.includes(tool))
        return cutShell(whole, await shellRuleFor(String(input.command), truncate[tool]), save, log);
      if (tool === "read") {
        const path = resolve(ctx.cwd, String(input.path));
        const hasRange = (input.offset ?? input.limit ?? undefined) !== undefined;
        const hasImage = result.content.some(({ type }) => type !== "text");
        if (hasRange || hasImage || /[\\/]SKILL\.md$/i.test(path)) return whole;
        const head = keep === "head" && (await cutRead(whole, path, chars));
        if (head) return head;
      }
      return cutText(whole, { keep, chars, path: save(whole) });
    };
    // If the full text cannot be saved, cut no more than pi itself would.
    const text = await shorten().catch(() => (log ? keepEnd(whole) : whole));
    return text === whole ? result : withText(result, text);
  });
}

/** Says in each tool's description how its results are cut. */
export function describeTruncation(scope: Scope): Stage {
  return {
    payload(payload, ctx) {
      const { truncation, truncate } = scope.settings(ctx);
      if (truncation) editDescriptions(payload, (tool, text) => describeLimits(tool.toLowerCase(), text, truncate));
    },
  };
}
