import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { anthropic } from "./anthropic.ts";
import { google } from "./google.ts";
import { completions, responses } from "./openai.ts";
import { describeRequest } from "./request.ts";
import type { Body, Protocol, Reply, Request, Script } from "./types.ts";

export interface Provider {
  url: string;
  /** The accepted requests, in order of arrival. */
  requests: Request[];
  /** Requests that the real API would refuse, and errors thrown by the script. */
  problems: string[];
  close(): void;
}

function protocolAt(url: string): Protocol {
  if (url.endsWith("/chat/completions")) return completions;
  if (url.endsWith("/responses")) return responses;
  return url.includes(":streamGenerateContent") ? google : anthropic;
}

/** Serves Anthropic's, OpenAI's and Google's APIs on loopback, with `script` in the place of a model. */
export async function startProvider(script: Script, { keepRequests = true } = {}): Promise<Provider> {
  const requests: Request[] = [];
  const problems: string[] = [];
  const server = createServer(async (incoming, response) => {
    const protocol = protocolAt(incoming.url);
    const hangUp = new AbortController();
    response.on("close", () => hangUp.abort());
    try {
      const sent = (await json(incoming)) as object;
      const request = {
        ...describeRequest(protocol.read(sent, incoming.url), hangUp.signal, sent),
        headers: incoming.headers,
      };
      if (keepRequests) requests.push(request);
      const reply = await script(request);
      if (reply.error) sendError(response, protocol, reply.error.status, reply.error.message);
      else sendStream(response, protocol, request.body, reply);
    } catch (error) {
      if (hangUp.signal.aborted || !incoming.complete) return;
      problems.push(String(error));
      sendError(response, protocol, 400, String(error));
    }
  });
  // On a busy machine, closing an idle connection can cross with pi's next request on it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, problems, close: () => server.close().closeAllConnections() };
}

function sendError(response: ServerResponse, protocol: Protocol, status: number, message: string): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(protocol.error(status, message)));
}

function sendStream(response: ServerResponse, protocol: Protocol, body: Body, reply: Reply): void {
  const send = (event: { type?: string }) =>
    response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
  const usage = reply.usage ?? { input_tokens: roughTokens(body), output_tokens: roughTokens(reply) };
  const [content, end] = protocol.stream(body, reply, usage);

  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of content) send(event);
  if (reply.fault === "cut") response.write("\n", () => response.destroy());
  if (reply.fault) return;
  for (const event of end) send(event);
  response.end();
}

const roughTokens = (value: object) => Math.ceil(JSON.stringify(value).length / 4);
