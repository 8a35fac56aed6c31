// `ask_user`: a worker's question to the user.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import { defineTool, type ExtensionContext, type ToolDefinition } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { ASK_USER } from "../contract.ts";
import { passInputHooks } from "../host/session.ts";
import { dropBlanks } from "../host/tools.ts";
import { plain, plainLine } from "../text/terminal.ts";

const OWN_WORDS = "Type an answer…";

const parameters = Type.Object({
  question: Type.String({ pattern: "\\S", maxLength: 10_000 }),
  options: Type.Optional(Type.Array(Type.String(), { maxItems: 20 })),
});

/** Resolves to undefined if the user closes it. The options are numbered, so that no two look alike. */
async function showPicker({ ui }: ExtensionContext, question: string, options: string[]): Promise<string | undefined> {
  const labels = options.map((option, at) => `${at + 1}. ${plainLine(option)}`);
  const type = async (): Promise<string | undefined> => (await ui.input(plain(question)))?.trim() || undefined;
  if (labels.length === 0) return type();
  for (;;) {
    const picked = await ui.select(plain(question), [...labels, OWN_WORDS]);
    // Over RPC, a client may answer in words of its own.
    if (picked !== OWN_WORDS) return picked && (options[labels.indexOf(picked)] ?? picked);
    // With nothing typed, the options come back.
    const typed = await type();
    if (typed) return typed;
  }
}

/** The user's own words pass their `input` hooks. If one takes them, the question is left open. */
async function askNow(
  ctx: ExtensionContext,
  trunk: ExtensionContext,
  question: string,
  options: string[],
): Promise<string | undefined> {
  const text = await showPicker(ctx, question, options);
  if (!text || options.includes(text)) return text;
  return (await passInputHooks(trunk, { text }).catch(() => undefined))?.text;
}

const withOptions = (question: string, options: string[]): string =>
  [question, ...options.map((option, at) => `${at + 1}. ${option}`)].join("\n");

/** `waitInSight` returns a promise of the answer if the worker must not open a dialog, as in the background. */
export function createAskUserTool(
  trunk: ExtensionContext,
  waitInSight: (question: string) => Promise<string | undefined> | undefined,
): ToolDefinition {
  return defineTool({
    name: ASK_USER,
    label: "Ask the user",
    description: "Ask the user for a decision that only they can make, and wait for it.",
    promptSnippet: "Ask the user",
    parameters,
    prepareArguments: dropBlanks(parameters),
    async execute(_id, { question, options = [] }, _signal, _onUpdate, ctx) {
      const whole = withOptions(question, options);
      const answer = ctx.hasUI ? await (waitInSight(whole) ?? askNow(ctx, trunk, question, options)) : undefined;
      // The model never saw the options' numbers. A number may also be meant as itself, so it gets both.
      const option = /^\d+$/.test(answer ?? "") && !options.includes(answer ?? "") && options[Number(answer) - 1];
      const text = answer
        ? `The user answered: ${answer}${option ? ` (option ${answer} was: ${option})` : ""}`
        : "The answer will come as your next task.";
      return { content: [{ type: "text", text }], details: answer ? { answered: question } : { unanswered: whole } };
    },
  });
}

/** The questions of a worker's last response that got no answer. Its round ends with them, and they are its report. */
export function findUnanswered(history: AgentMessage[]): string | undefined {
  const news = history.slice(history.findLastIndex(({ role }) => role === "assistant") + 1);
  // The user has written to it meanwhile, perhaps with the answer.
  if (news.some(({ role }) => role === "user")) return undefined;
  const questions = news.flatMap(
    (one) => (one.role === "toolResult" && one.toolName === ASK_USER && one.details?.unanswered) || [],
  );
  return questions.join("\n\n") || undefined;
}
