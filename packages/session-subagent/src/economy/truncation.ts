// Cuts a long tool result as it is stored, so that no later request pays for it and the cache is never broken.

import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { ContextSettings, Keep } from "../config/schemas.ts";
import { lazy } from "../host/lazy.ts";
import { editDescriptions } from "../host/payload.ts";
import { parentCallOf, SHELLS } from "../host/tools.ts";
import { textOf } from "../text/content.ts";
import type { Cut } from "./cut.ts";
import type { SaveText } from "./outputs.ts";
import type { Scope, Stage } from "./stage.ts";
import { CUT_TEXT, DESCRIPTION_TEXT } from "./wording.ts";

/** These bound or page their own results, or are of no use in part. */
const LEFT_ALONE = /^(?:spawn_\w+_sub_agent|semble_\w+|get_skill_detail|describe_tools|git_read|diff|scratchpad|task)$/;

// pi's notes are read from the text, since the old host drops the details of a failed command.
const SHELL_STATUS = /\n\nCommand (?:exited|timed out|aborted|terminated).{0,300}$/;
const SHELL_NOTE = /\n\n\[Showing .{1,100}\. Full output: (.{1,1000}[\\/]pi-[\w-]+\.log)\]$/;
const READ_NOTE = /\n\n\[Showing lines 1-\d+ of (\d+).{1,100}\]$/;

const SHELL_LIMITS = /Output is truncated to last \d+ lines or \d+KB .*? saved to a temp file\./;
const READ_LIMITS = /output is truncated to (\d+ lines or \d+KB) \(whichever is hit first\)\./;

const LOG_CHARS = 8000;
/** A model that misses the middle of what it asked to see pays for a whole step more. */
const ASKED_CHARS = 20_000;

const cutter = lazy(() => import("./cut.ts"));
const cutText = async (chunks: Iterable<string> | AsyncIterable<string>, cut: Cut): Promise<string> =>
  (await cutter()).cutText(chunks, cut);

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

function describeLimits(tool: string, description: string, rules: ContextSettings["truncate"]): string {
  const { keep, chars } = ruleFor(tool, rules);
  if (keep === "all") return description;
  if (tool === "read") return description.replace(READ_LIMITS, (_all, limits) => DESCRIPTION_TEXT.read(chars, limits));
  if (!SHELLS.includes(tool)) return description;
  return description.replace(SHELL_LIMITS, DESCRIPTION_TEXT.shell(rules[tool]?.chars ?? ASKED_CHARS, chars));
}

/** Whether a file has this text at that end. If not, another extension made or edited the result, and its text stands. */
async function fileHas(path: string, text: string, side: "start" | "end"): Promise<boolean> {
  const info = await stat(path).catch(() => undefined);
  if (!info?.isFile() || !text) return false;
  const bytes = Buffer.byteLength(text) + 8;
  const range = side === "start" ? { end: bytes } : { start: Math.max(0, info.size - bytes) };
  const found = (await buffer(createReadStream(path, range))).toString();
  return side === "start" ? found.startsWith(text) : found.includes(text);
}

async function cutRead(text: string, path: string, chars: number): Promise<string | undefined> {
  const total = Number(READ_NOTE.exec(text)?.[1] ?? text.split("\n").length);
  const end = text.lastIndexOf("\n", chars - CUT_TEXT.readOn(total, total, path).length - 3);
  // No offset leads into the middle of a line.
  if (end <= 0) return text;
  const head = text.slice(0, end);
  if (await fileHas(path, head, "start")) return `${head}\n\n${CUT_TEXT.readOn(head.split("\n").length, total, path)}`;
}

async function cutShell(text: string, rule: Omit<Cut, "path">, save: SaveText): Promise<string> {
  const status = SHELL_STATUS.exec(text)?.[0] ?? "";
  const output = text.slice(0, text.length - status.length);
  const cut = { ...rule, chars: rule.chars - status.length };
  const note = SHELL_NOTE.exec(output);
  if (note?.[1] && (await fileHas(note[1], output.slice(0, note.index), "end"))) {
    return (await cutText(createReadStream(note[1], "utf8"), { ...cut, path: note[1] })) + status;
  }
  return text.length > rule.chars ? (await cutText([output], { ...cut, path: save(output) })) + status : text;
}

/** A call through the gateway follows the rule of the tool that it reaches. */
function reached(tool: string, input: Input): { tool: string; input: Input } {
  return tool === "execute_tool" ? { tool: String(input.id), input: Object(input.params) } : { tool, input };
}

export function truncateResults(pi: ExtensionAPI, scope: Scope): Stage {
  pi.on("tool_result", async (event, ctx) => {
    const { truncation, truncate } = scope.settings(ctx);
    // A script reads such a result, and the model does not.
    if (!truncation || scope.isPlain(ctx) || parentCallOf(event)) return;
    const { tool, input } = reached(event.toolName, event.input);
    const { keep, chars } = ruleFor(tool, truncate);
    if (keep === "all") return;
    const whole = textOf(event.content);
    const images = event.content.filter(({ type }) => type !== "text");
    const save = scope.saver(ctx);

    const shorten = async (): Promise<string> => {
      if (whole.length <= chars && !whole.includes("Full output: ")) return whole;
      if (SHELLS.includes(tool))
        return cutShell(whole, await shellRuleFor(String(input.command), truncate[tool]), save);
      if (whole.length <= chars) return whole;
      if (tool === "read") {
        const path = resolve(ctx.cwd, String(input.path));
        const hasRange = (input.offset ?? input.limit ?? undefined) !== undefined;
        if (hasRange || images.length > 0 || /[\\/]SKILL\.md$/i.test(path)) return whole;
        const head = keep === "head" && (await cutRead(whole, path, chars));
        if (head) return head;
      }
      return cutText([whole], { keep, chars, path: save(whole) });
    };
    // With no file to go back to, nothing is cut.
    const text = await shorten().catch(() => whole);
    if (text !== whole) return { content: [{ type: "text", text }, ...images] };
  });

  return {
    payload(payload, ctx) {
      const { truncation, truncate } = scope.settings(ctx);
      if (truncation) editDescriptions(payload, (tool, text) => describeLimits(tool.toLowerCase(), text, truncate));
    },
  };
}
