// OpenAI's Chat Completions and Responses APIs.
import { newId } from "./ids.ts";
import { findBadTool, findUnpaired, refuseIf } from "./rules.ts";
import type { Block, Body, Protocol, Usage } from "./types.ts";

const MAX_KEY = 64;
const MAX_CHAT_CALL_ID = 40;
const MAX_ITEM_ID = 64;
/** Only GPT-5.6 and later take a cache breakpoint. */
const TAKES_BREAKPOINTS = /^gpt-(5\.[6-9]|[6-9])/;

const isInstruction = ({ role }) => role === "system" || role === "developer";
const toolOf = ({ name, description, parameters }) => ({ name, description, input_schema: parameters });
const callOf = (id: string, { name, arguments: json }): Block => ({
  type: "tool_use",
  id,
  name,
  input: JSON.parse(json),
});
const resultOf = (id: string, output): Block => ({
  type: "tool_result",
  tool_use_id: id,
  content: textsOf(output).map(({ type, text }) => ({ type, text })),
  cache_control: textsOf(output).at(-1)?.cache_control,
});
const error = (status: number, message: string) => ({
  error: { message, type: status === 429 ? "insufficient_quota" : "invalid_request_error" },
});

function textsOf(content): Block[] {
  const parts = typeof content === "string" ? [{ text: content }] : (content ?? []);
  return parts.map(({ text, prompt_cache_breakpoint }) => ({
    type: "text",
    text,
    cache_control: prompt_cache_breakpoint,
  }));
}

/** Splits off the leading instructions, and applies the rules that both APIs share. */
function toBody(sent, tools: Body["tools"], turns: Body["messages"], maxCallId: number): Body {
  const start = turns.findIndex((turn) => !isInstruction(turn));
  const system = turns.slice(0, start).flatMap(({ content }) => content as Block[]);
  const messages = turns.slice(start).map((turn) => (isInstruction(turn) ? { ...turn, role: "system" } : turn));
  const body = { model: sent.model, tools, system, messages };
  const json = JSON.stringify(sent);
  const ids = messages.flatMap(({ content }) => content as Block[]).flatMap(({ id }) => id ?? []);
  refuseIf(json.includes('"cache_control":') && "Unknown parameter: cache_control");
  const isMarked = json.includes('"prompt_cache_breakpoint":');
  refuseIf(isMarked && !TAKES_BREAKPOINTS.test(sent.model) && "prompt_cache_breakpoint is not supported on this model");
  refuseIf(sent.prompt_cache_key?.length > MAX_KEY && "prompt_cache_key is too long");
  refuseIf(ids.some((id) => !id || id.length > maxCallId) && `a call id must have 1 to ${maxCallId} characters`);
  refuseIf(findBadTool(body) ?? findUnpaired(body));
  return body;
}

/** OpenAI's count of the input includes what was read from the cache and written to it. */
function countsOf({
  input_tokens,
  output_tokens,
  cache_read_input_tokens = 0,
  cache_creation_input_tokens = 0,
}: Usage) {
  const input = input_tokens + cache_read_input_tokens + cache_creation_input_tokens;
  const details = { cached_tokens: cache_read_input_tokens, cache_write_tokens: cache_creation_input_tokens };
  return { input, output: output_tokens, total_tokens: input + output_tokens, details };
}

export const completions: Protocol = {
  read(sent) {
    const turns = sent.messages.map(({ role, content, tool_calls = [], tool_call_id, reasoning_content: thinking }) => {
      if (role === "tool") return { role: "user", content: [resultOf(tool_call_id, content)] };
      refuseIf(content == null && tool_calls.length === 0 && "content is required unless there are tool_calls");
      return {
        role,
        content: [
          ...(thinking ? [{ type: "thinking", thinking }] : []),
          ...textsOf(content),
          ...tool_calls.map((call) => callOf(call.id, call.function)),
        ],
      };
    });
    refuseIf(sent.tools?.length === 0 && "tools must not be an empty array");
    return toBody(
      sent,
      sent.tools?.map((tool) => toolOf(tool.function)),
      turns,
      MAX_CHAT_CALL_ID,
    );
  },

  stream(_body, { thinking, text, calls = [] }, usage) {
    const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const toolCalls = calls.map(({ name, args }, index) => ({
      index,
      id: newId("call", 24),
      type: "function",
      function: { name, arguments: JSON.stringify(args) },
    }));
    const { input, output, total_tokens, details } = countsOf(usage);
    const counts = { prompt_tokens: input, completion_tokens: output, total_tokens, prompt_tokens_details: details };
    return [
      // OpenAI itself shows no reasoning here, but servers that copy its protocol do.
      [chunk({ reasoning_content: thinking }), chunk({ content: text }), chunk({ tool_calls: toolCalls })],
      [chunk({}, calls.length > 0 ? "tool_calls" : "stop"), { choices: [], usage: counts }],
    ];
  },

  error,
};

/** The items of a response that reasoned share the end of their ids, so their pairing needs no memory. */
const PAIRED = /_r([0-9a-f]{32})$/;
const seal = (model: string, id: string) => Buffer.from(`${model} ${id}`).toString("base64");

function checkItems({ model, input }): void {
  const ids = input.flatMap(({ id }) => id ?? []);
  refuseIf(new Set(ids).size < ids.length && "Duplicate item found");
  for (const [index, { type, id, encrypted_content }] of input.entries()) {
    if (!id) continue;
    refuseIf((id.length > MAX_ITEM_ID || !/^[\w-]+$/.test(id)) && `Invalid id ${id}`);
    refuseIf(type === "function_call" && !id.startsWith("fc") && `Expected an ID that begins with 'fc': ${id}`);
    const pair = PAIRED.exec(id)?.[1];
    if (type === "reasoning") {
      refuseIf(encrypted_content !== seal(model, id) && `The encrypted content of ${id} could not be verified`);
      refuseIf(!input[index + 1]?.id?.endsWith(pair) && `${id} was provided without its required following item`);
    } else refuseIf(pair && !ids.includes(`rs_r${pair}`) && `${id} was provided without its required reasoning item`);
  }
}

function turnOf(item): Body["messages"] {
  if (item.type === "function_call") return [{ role: "assistant", content: [callOf(item.call_id, item)] }];
  if (item.type === "function_call_output") return [{ role: "user", content: [resultOf(item.call_id, item.output)] }];
  if (item.type !== "reasoning") return item.content ? [{ role: item.role, content: textsOf(item.content) }] : [];
  return [{ role: "assistant", content: [{ type: "thinking", thinking: item.summary[0].text }] }];
}

export const responses: Protocol = {
  read(sent) {
    checkItems(sent);
    // The newest models take their tools as items of the input.
    const tools = [sent, ...sent.input].flatMap((holder) => holder.tools ?? []).map(toolOf);
    return toBody(sent, tools, sent.input.flatMap(turnOf), MAX_ITEM_ID);
  },

  stream({ model }, { thinking, text, calls = [] }, usage) {
    const suffix = newId("", 32).replace("_", thinking ? "_r" : "_");
    const items: object[] = [];
    if (thinking) {
      const id = `rs${suffix}`;
      const summary = [{ type: "summary_text", text: thinking }];
      items.push({ type: "reasoning", id, summary, encrypted_content: seal(model, id) });
    }
    if (text)
      items.push({ type: "message", id: `msg${suffix}`, role: "assistant", content: [{ type: "output_text", text }] });
    for (const [index, { name, args }] of calls.entries()) {
      const ids = { id: `fc_${index}${suffix}`, call_id: newId("call", 24) };
      items.push({ type: "function_call", ...ids, name, arguments: JSON.stringify(args) });
    }
    const { input, output, total_tokens, details } = countsOf(usage);
    const counts = { input_tokens: input, output_tokens: output, total_tokens, input_tokens_details: details };
    return [
      items.flatMap((item, output_index) =>
        ["added", "done"].map((stage) => ({ type: `response.output_item.${stage}`, output_index, item })),
      ),
      [{ type: "response.completed", response: { id: newId("resp"), status: "completed", usage: counts } }],
    ];
  },

  error,
};
