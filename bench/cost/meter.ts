// A provider's prompt cache, as a bill. It knows only what each request contains.

import { blocksOf, textOf } from "../../test/provider/request.ts";
import type { Block, Body, Reply, Request } from "../../test/provider/types.ts";
import { FAMILIES, type Family } from "./families.ts";
import { tokensOf } from "./text.ts";

/** How many positions Anthropic checks for a prefix, the mark's own included. */
const LOOK_BACK_POSITIONS = 20;
/** OpenAI writes at so many marks, beside the request's end. */
const WRITTEN_MARKS = 3;

export type Tokens = Family["rates"];

/** A family's prices as pi wants them, for a model at `price` dollars per million input tokens. */
export function costAt(price: number, { rates: { input, read, write, output } }: Family = FAMILIES.claude) {
  return {
    input: price * input,
    output: price * output,
    cacheRead: price * read,
    cacheWrite: write > input ? price * write : 0,
  };
}

interface Piece {
  /** What tells it from other pieces with the same text. It is not billed. */
  identity: string;
  text: string;
  breakpoint?: unknown;
  type?: string;
}

/** A prefix of some request. Prefixes form a tree, so a block that was seen before is only compared, never counted. */
interface Prefix extends Piece {
  tokens: number;
  usedAt?: number;
  longer: Prefix[];
}

/** Returns a function that splits a request, sent at `now` seconds, into plain input, cache reads and cache writes. */
export function createMeter({ keeps, minTokens, lifetimeSeconds, rates }: Family = FAMILIES.claude) {
  const root: Prefix = { identity: "", text: "", tokens: 0, longer: [] };

  // `sent` is the body in its own protocol's shape.
  return (body: Body, now: number, sent: Request["sent"] = {}): Omit<Tokens, "output"> => {
    // OpenAI keeps the caches of different keys apart.
    const key = `${body.model} ${sent.prompt_cache_key ?? ""}`;
    const pieces = [{ identity: key, text: "" }, ...piecesOf(body, effortOf(sent))];
    let last = root;
    const prefixes = pieces.map((piece) => {
      last = extend(last, piece);
      return last;
    });
    const marks = pieces.flatMap(({ breakpoint }: Piece, index) => {
      const { ttl = "5m" } = (breakpoint ?? {}) as { ttl?: string };
      if (ttl !== "5m") throw new Error(`The meter has no price for a cache lifetime of ${ttl}`);
      return breakpoint ? [index] : [];
    });

    const positions = positionsOf(pieces);
    const inReachOf = (mark: number): Prefix[] =>
      prefixes.slice(
        positions.findIndex((position) => positions[mark] - position < LOOK_BACK_POSITIONS),
        mark + 1,
      );
    const searched = keeps === "marks" ? marks.flatMap(inReachOf) : prefixes;
    const hit = searched
      .filter(({ usedAt }) => usedAt !== undefined && now - usedAt <= lifetimeSeconds)
      .sort((a, b) => a.tokens - b.tokens)
      .at(-1);
    const marked = marks.map((index) => prefixes[index]);
    const written = {
      marks: marked,
      ends: [...marked.slice(-WRITTEN_MARKS), last],
      forks: [...prefixes.filter(({ longer }) => longer.length > 1).slice(-1), last],
      anywhere: prefixes,
    }[keeps].filter(({ tokens }) => tokens >= minTokens);
    for (const entry of hit ? [hit, ...written] : written) entry.usedAt = now;

    const read = hit?.tokens ?? 0;
    // Where writing is free, it is billed as plain input.
    const cached = rates.write > rates.input ? (written.at(-1)?.tokens ?? 0) : read;
    return { read, write: cached - read, input: last.tokens - cached };
  };
}

export function outputTokens({ thinking = "", text = "", calls = [] }: Reply): number {
  const texts = [thinking, text, ...calls.map(({ name, args }) => name + JSON.stringify(args))];
  return texts.reduce((sum, part) => sum + tokensOf(part), 0);
}

/** A run of calls is one position, and so is a run of results. */
function positionsOf(pieces: Piece[]): number[] {
  let position = 0;
  return pieces.map(({ type }, index) =>
    (type === "tool_use" || type === "tool_result") && type === pieces[index - 1].type ? position : ++position,
  );
}

function extend(prefix: Prefix, { identity, text }: Piece): Prefix {
  const known = prefix.longer.findLast((next) => next.identity === identity && next.text === text);
  if (known) return known;
  const next = { identity, text, tokens: prefix.tokens + tokensOf(text), longer: [] };
  prefix.longer.push(next);
  return next;
}

/**
 * The request's own thinking level, in any protocol. Changing it loses the cache of all the messages. A model that
 * keeps its cache is given the level among the messages instead.
 */
function effortOf({ thinking, output_config, reasoning, reasoning_effort, generationConfig }: Request["sent"]): string {
  return JSON.stringify([
    thinking,
    output_config,
    reasoning,
    reasoning_effort,
    Object(generationConfig).thinkingConfig,
  ]);
}

function piecesOf(body: Body, effort: string): Piece[] {
  const tools = (body.tools ?? []).map(({ name, description, input_schema, cache_control }) => ({
    identity: "tool",
    text: JSON.stringify({ name, description, input_schema }),
    breakpoint: cache_control,
  }));
  const blocks = [{ role: "system", content: body.system }, ...body.messages].flatMap(({ role, content }, at) =>
    blocksOf(content).map((block) => ({
      identity: `${role} ${block.type} ${block.id ?? block.tool_use_id ?? block.signature} ${block.is_error === true} ${at > 0 && effort}`,
      text: billedText(block),
      breakpoint: block.cache_control,
      type: block.type,
    })),
  );
  return [...tools, ...blocks];
}

function billedText(block: Block): string {
  if (block.type === "tool_use") return block.name + JSON.stringify(block.input);
  if (block.type === "tool_result") return typeof block.content === "string" ? block.content : textOf(block.content);
  return block.text ?? block.thinking ?? JSON.stringify({ ...block, cache_control: undefined });
}
