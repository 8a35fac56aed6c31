/** One content block of Anthropic's Messages API. */
export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  id?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  content?: string | Block[];
  is_error?: boolean;
  cache_control?: unknown;
}

export interface Body {
  model: string;
  system?: string | Block[];
  tools?: { name: string; description: string; input_schema: unknown; cache_control?: unknown }[];
  messages: { role: string; content: string | Block[] }[];
  thinking?: { type: string };
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_creation?: { ephemeral_1h_input_tokens: number };
}

/** A request, with what scripts and assertions usually look at. */
export interface Request {
  body: Body;
  /** The body in its own protocol's shape. */
  sent: Record<string, unknown>;
  headers?: Record<string, unknown>;
  model: string;
  system: string;
  tools: string[];
  /** The text of all messages, tool results included. */
  text: string;
  /** The tool results since the last response. */
  results: { text: string; isError: boolean }[];
  /** Set when a worker sent the request. */
  worker?: { id: string; task: string };
  /** Aborted when pi hangs up. */
  signal: AbortSignal;
}

export interface Reply {
  thinking?: string;
  text?: string;
  calls?: { name: string; args: Record<string, unknown> }[];
  usage?: Usage;
  /** Answer with this HTTP error. */
  error?: { status: number; message: string };
  /** Send the content, then break the connection, or keep it open and silent. */
  fault?: "cut" | "stall";
}

export type Script = (request: Request) => Reply | Promise<Reply>;

/** One provider's wire format. Scripts and assertions see every request in Anthropic's shape. */
export interface Protocol {
  /** Throws, with the reason, if the real API would refuse the request. */
  read(sent, url: string): Body;
  /** The events of a response: its content, and what ends it. */
  stream(body: Body, reply: Reply, usage: Usage): [content: object[], end: object[]];
  error(status: number, message: string): object;
}
