// A prompt cache for the scripted provider, and the bill that follows from it. Nothing in it expires.
import { createHash } from "node:crypto";
import { blocksOf } from "./request.ts";
import type { Request, Script, Usage } from "./types.ts";

const MIN_TOKENS = 1024;
const OUTPUT_TOKENS = 50;

export interface CachedModel {
  id: string;
  cost: { input: number; output: number; cacheRead: number; cacheWrite: number };
  /** Set if it caches every prefix, in steps of so many tokens. Otherwise it caches at marks and at the end. */
  step?: number;
}

/** The start of the request up to each of its blocks. */
function prefixesOf({ body, sent }: Request) {
  const hash = createHash("sha1").update(`${body.model} ${sent.prompt_cache_key}`);
  const blocks = [body.tools ?? [], blocksOf(body.system), ...body.messages.map(({ content }) => blocksOf(content))];
  let tokens = 0;
  return blocks.flat().map(({ cache_control: mark, ...block }) => {
    const text = JSON.stringify(block);
    tokens += Math.ceil(text.length / 4);
    return { key: hash.update(text).copy().digest("hex"), tokens, mark };
  });
}

/** Gives each reply of `script` its usage. `bills` holds the dollars of each model, and `usages` each request's usage. */
export function withCache(models: CachedModel[], script: Script) {
  const held = new Set<string>();
  const bills: Record<string, number> = {};
  const usages = new Map<Request, Usage>();

  async function answer(request: Request) {
    const reply = await script(request);
    if (reply.error) return reply;
    const { cost, step } = models.find(({ id }) => id === request.model);
    const prefixes = prefixesOf(request);
    const last = prefixes.at(-1);
    const found = prefixes.findLast(({ key }) => held.has(key))?.tokens ?? 0;
    const read = found - (found % (step ?? 1));
    // OpenAI marks the end of a request by itself, unless it is told not to.
    const isImplicit = "input" in request.sent && request.sent.prompt_cache_options?.mode !== "explicit";
    const kept = prefixes.filter(
      (one) => one.tokens >= MIN_TOKENS && (step || one.mark || (isImplicit && one === last)),
    );
    for (const { key } of kept) held.add(key);
    const written = step ? 0 : Math.max(0, (kept.at(-1)?.tokens ?? 0) - read);
    const forAnHour = last.mark?.ttl === "1h";
    const usage = {
      input_tokens: last.tokens - read - written,
      output_tokens: OUTPUT_TOKENS,
      cache_read_input_tokens: read,
      cache_creation_input_tokens: written,
      cache_creation: { ephemeral_1h_input_tokens: forAnHour ? written : 0 },
    };
    const writing = written * (forAnHour ? 2 * cost.input : cost.cacheWrite);
    const price = usage.input_tokens * cost.input + OUTPUT_TOKENS * cost.output + read * cost.cacheRead + writing;
    bills[request.model] = (bills[request.model] ?? 0) + price / 1e6;
    usages.set(request, usage);
    return { ...reply, usage };
  }

  return { answer, bills, usages };
}
