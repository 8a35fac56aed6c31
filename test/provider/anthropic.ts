// Anthropic's Messages API.
import { newId } from "./ids.ts";
import { findViolation, refuseIf, signatureAfter } from "./rules.ts";
import type { Protocol } from "./types.ts";

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

export const anthropic: Protocol = {
  read(body) {
    refuseIf(findViolation(body));
    return body;
  },

  stream(body, { thinking, text, calls = [] }, usage) {
    const message = { id: newId("msg"), role: "assistant", model: body.model, content: [], usage };
    const events: object[] = [{ type: "message_start", message }];
    let index = 0;
    function addBlock(block: object, ...deltas: object[]) {
      events.push({ type: "content_block_start", index, content_block: block });
      for (const delta of deltas) events.push({ type: "content_block_delta", index, delta });
      events.push({ type: "content_block_stop", index: index++ });
    }
    if (thinking) {
      addBlock(
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: signatureAfter(body) },
      );
    }
    if (text) addBlock({ type: "text", text: "" }, { type: "text_delta", text });
    for (const { name, args } of calls) {
      const delta = { type: "input_json_delta", partial_json: JSON.stringify(args) };
      addBlock({ type: "tool_use", id: newId("toolu"), name, input: {} }, delta);
    }
    const delta = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" };
    return [events, [{ type: "message_delta", delta, usage }, { type: "message_stop" }]];
  },

  error: (status, message) => ({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }),
};
