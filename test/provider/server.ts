import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { describeRequest } from "./request.ts";
import { findViolation, signatureAfter } from "./rules.ts";
import type { Body, Reply, Request, Script } from "./types.ts";

export interface Provider {
  url: string;
  /** The accepted requests, in order of arrival. */
  requests: Request[];
  /** Requests that the real API would refuse, and errors thrown by the script. */
  problems: string[];
  close(): void;
}

/** Serves Anthropic's Messages API on loopback, with `script` in the place of a model. */
export async function startProvider(script: Script, { keepRequests = true } = {}): Promise<Provider> {
  const requests: Request[] = [];
  const problems: string[] = [];
  const server = createServer(async (incoming, response) => {
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    try {
      const body = (await json(incoming)) as Body;
      const violation = findViolation(body);
      if (violation) throw new Error(violation);
      const request = describeRequest(body, hangUp.signal);
      if (keepRequests) requests.push(request);
      const reply = await script(request);
      if (reply.error) sendError(response, reply.error.status, reply.error.message);
      else sendStream(response, body, reply);
    } catch (error) {
      if (hangUp.signal.aborted || !incoming.complete) return;
      problems.push(String(error));
      sendError(response, 400, String(error));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, problems, close: () => server.close().closeAllConnections() };
}

const ERROR_TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};

function sendError(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ type: "error", error: { type: ERROR_TYPES[status] ?? "api_error", message } }));
}

function sendStream(response: ServerResponse, body: Body, reply: Reply): void {
  const send = (type: string, data: object) =>
    response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
  let index = 0;
  const sendBlock = (block: object, ...deltas: object[]) => {
    send("content_block_start", { index, content_block: block });
    for (const delta of deltas) send("content_block_delta", { index, delta });
    send("content_block_stop", { index: index++ });
  };
  const usage = reply.usage ?? { input_tokens: roughTokens(body), output_tokens: roughTokens(reply) };

  response.writeHead(200, { "content-type": "text/event-stream" });
  send("message_start", { message: { id: newId("msg"), role: "assistant", model: body.model, content: [], usage } });
  if (reply.thinking) {
    sendBlock(
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking: reply.thinking },
      { type: "signature_delta", signature: signatureAfter(body) },
    );
  }
  if (reply.text) sendBlock({ type: "text", text: "" }, { type: "text_delta", text: reply.text });
  for (const { name, args } of reply.calls ?? []) {
    const delta = { type: "input_json_delta", partial_json: JSON.stringify(args) };
    sendBlock({ type: "tool_use", id: newId("toolu"), name, input: {} }, delta);
  }
  if (reply.fault === "cut") response.write("\n", () => response.destroy());
  if (reply.fault) return;
  send("message_delta", { delta: { stop_reason: reply.calls?.length ? "tool_use" : "end_turn" }, usage });
  send("message_stop", {});
  response.end();
}

const newId = (prefix: string) => `${prefix}_${randomUUID().replaceAll("-", "").slice(0, 16)}`;
const roughTokens = (value: object) => Math.ceil(JSON.stringify(value).length / 4);
