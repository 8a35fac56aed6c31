// Google's generateContent API, with the rules of Gemini 3.
import { createHash } from "node:crypto";
import { findBadTool, refuseIf } from "./rules.ts";
import type { Block, Protocol } from "./types.ts";

const sign = (model: string, { name, args }) =>
  createHash("sha1")
    .update(JSON.stringify([model, name, args]))
    .digest("base64");
const namesIn = (turn, kind: string): string => (turn?.parts ?? []).flatMap((part) => part[kind]?.name ?? []).join();

function checkTurns(model: string, contents): void {
  refuseIf(contents.at(-1).role !== "user" && "a request must end with a user turn");
  const turnStart = contents.findLastIndex(({ role, parts }) => role === "user" && parts.some(({ text }) => text));
  for (const [index, turn] of contents.entries()) {
    const [before, calls] = [contents[index - 1], turn.parts.filter(({ functionCall }) => functionCall)];
    refuseIf(turn.parts.length === 0 && "contents.parts must not be empty");
    const isAnswered = namesIn(before, "functionCall") === namesIn(turn, "functionResponse");
    refuseIf(!isAnswered && "the function responses of a turn must match the function calls of the turn before");
    if (calls.length === 0) continue;
    refuseIf(before?.role !== "user" && "a function call turn must come after a user turn or a function response turn");
    // Only the first call of a step is signed, and only the steps since the user last spoke need to be.
    const [{ functionCall, thoughtSignature }] = calls;
    refuseIf(!thoughtSignature && index > turnStart && `${functionCall.name} is missing a thought_signature`);
    refuseIf(thoughtSignature && thoughtSignature !== sign(model, functionCall) && "Corrupted thought signature");
  }
}

function blockOf({ text, thought, functionCall: call, functionResponse: result }): Block {
  if (call) return { type: "tool_use", name: call.name, input: call.args };
  if (!result) return thought ? { type: "thinking", thinking: text } : { type: "text", text };
  const { output, error } = result.response;
  return { type: "tool_result", content: output ?? error, is_error: error !== undefined };
}

export const google: Protocol = {
  read(sent, url) {
    const model = /models\/(.+):/.exec(url)[1];
    refuseIf(JSON.stringify(sent).includes('"cache_control":') && 'Unknown name "cache_control"');
    checkTurns(model, sent.contents);
    const declarations = sent.tools?.flatMap(({ functionDeclarations }) => functionDeclarations);
    // `parameters` takes a subset of OpenAPI, and `parametersJsonSchema` any schema.
    const unknown = /"(const|additionalProperties|patternProperties|\$\w+)":/.exec(
      JSON.stringify(declarations?.map(({ parameters }) => parameters) ?? []),
    );
    refuseIf(unknown && `Unknown name "${unknown[1]}" in parameters`);
    const body = {
      model,
      system: sent.systemInstruction?.parts.map(blockOf),
      tools: declarations?.map(({ name, description, parameters, parametersJsonSchema }) => ({
        name,
        description,
        input_schema: parametersJsonSchema ?? parameters,
      })),
      messages: sent.contents.map(({ role, parts }) => ({
        role: role === "model" ? "assistant" : role,
        content: parts.map(blockOf),
      })),
    };
    refuseIf(findBadTool(body));
    return body;
  },

  stream({ model }, { thinking, text, calls = [] }, { input_tokens, output_tokens, cache_read_input_tokens = 0 }) {
    const parts = [
      ...(thinking ? [{ text: thinking, thought: true }] : []),
      ...(text ? [{ text }] : []),
      ...calls.map((call, index) => ({ functionCall: call, thoughtSignature: index ? undefined : sign(model, call) })),
    ];
    const promptTokenCount = input_tokens + cache_read_input_tokens;
    const usageMetadata = {
      promptTokenCount,
      cachedContentTokenCount: cache_read_input_tokens,
      candidatesTokenCount: output_tokens,
      totalTokenCount: promptTokenCount + output_tokens,
    };
    return [
      [{ candidates: [{ content: { role: "model", parts } }] }],
      [{ candidates: [{ finishReason: "STOP" }], usageMetadata }],
    ];
  },

  error: (code, message) => ({
    error: { code, message, status: code === 429 ? "RESOURCE_EXHAUSTED" : "INVALID_ARGUMENT" },
  }),
};
