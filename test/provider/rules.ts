import { createHash } from "node:crypto";
import { blocksOf } from "./request.ts";
import type { Block, Body } from "./types.ts";

const MAX_BREAKPOINTS = 4;

/** Why Anthropic's API would refuse this request, if it would. */
export function findViolation(body: Body): string | undefined {
  const turns = mergeTurns(body);
  const content = [...blocksOf(body.system), ...turns.flatMap(({ blocks }) => blocks)];
  const blocks = content.flatMap((block) => [block, ...(Array.isArray(block.content) ? block.content : [])]);
  const tools = body.tools ?? [];

  if (turns.at(-1)?.role !== "user") return "messages must end with a user message";
  if (body.messages.some(({ role, content }) => role !== "system" && content.length === 0))
    return "messages must have non-empty content";
  if (blocks.some(({ type, text }) => type === "text" && !text?.trim())) return "text blocks must be non-empty";
  if ([...tools, ...blocks].filter((block) => block.cache_control).length > MAX_BREAKPOINTS) {
    return `at most ${MAX_BREAKPOINTS} blocks may have cache_control`;
  }
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return "tool names must be unique";

  const badId = blocks.find(({ type, id }) => type === "tool_use" && !/^[\w-]+$/.test(id));
  if (badId) return `tool_use.id ${badId.id} should match the pattern ^[a-zA-Z0-9_-]+$`;
  const unpaired = findUnpaired(body);
  if (unpaired) return unpaired;
  const isForged = ({ signature }: Block, turn: number) => signature !== signatureAfter(body, turn);
  const forged = body.messages.findIndex(({ content }, turn) =>
    blocksOf(content).some((block) => block.type === "thinking" && isForged(block, turn)),
  );
  return forged < 0 ? undefined : `messages.${forged}: Invalid \`signature\` in \`thinking\` block`;
}

/** Every provider wants each call answered in the next turn, and no other result. */
export function findUnpaired(body: Body): string | undefined {
  const turns = mergeTurns(body);
  if (turns.at(-1)?.blocks.some(({ type }) => type === "tool_use")) return "the last tool_use has no tool_result";
  for (const [index, turn] of turns.entries()) {
    if (turn.role !== "user") continue;
    const calls = (turns[index - 1]?.blocks ?? []).filter(({ type }) => type === "tool_use").map(({ id }) => id);
    const answers = turn.blocks.slice(0, calls.length).map((block) => block.tool_use_id);
    const unanswered = calls.find((id) => !answers.includes(id));
    if (unanswered) return `tool_use ${unanswered} has no tool_result immediately after`;
    const stray = turn.blocks.slice(calls.length).find(({ type }) => type === "tool_result");
    if (stray) return `tool_result ${stray.tool_use_id} has no tool_use in the previous message`;
  }
  return undefined;
}

/** OpenAI and Google want a short plain name, an object at the root, and `items` on every array. */
export function findBadTool({ tools = [] }: Body): string | undefined {
  const lacksItems = (schema): boolean =>
    (schema?.type === "array" && !schema.items) ||
    (typeof schema === "object" && Object.values(schema ?? {}).some(lacksItems));
  for (const { name, input_schema: schema } of tools) {
    if (!/^[\w-]{1,64}$/.test(name)) return `invalid function name ${name}`;
    const atRoot = ["anyOf", "oneOf", "allOf", "enum", "not"].find((keyword) => keyword in schema);
    if (schema.type !== "object" || atRoot) return `the schema of ${name} must be a plain object at the top level`;
    if (lacksItems(schema)) return `an array in the schema of ${name} is missing items`;
  }
  return undefined;
}

export function refuseIf(reason: string | false | undefined): void {
  if (reason) throw new Error(reason);
}

const digests = new WeakMap<Body, string[]>();

/** A thinking block's signature is bound to all that came before its message, cache marks aside. */
export function signatureAfter(body: Body, messageCount = body.messages.length): string {
  if (!digests.has(body)) {
    const hash = createHash("sha1");
    const parts = [[body.tools, body.system], ...body.messages.map(({ role, content }) => [role, blocksOf(content)])];
    const unmarked = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);
    digests.set(
      body,
      parts.map((part) => hash.update(JSON.stringify(part, unmarked)).copy().digest("base64")),
    );
  }
  return digests.get(body)[messageCount];
}

/** The API reads consecutive messages of one role as one turn. A system message is no turn. */
function mergeTurns(body: Body): { role: string; blocks: Block[] }[] {
  const turns: { role: string; blocks: Block[] }[] = [];
  for (const { role, content } of body.messages) {
    if (role === "system") continue;
    if (turns.at(-1)?.role !== role) turns.push({ role, blocks: [] });
    turns.at(-1)?.blocks.push(...blocksOf(content));
  }
  return turns;
}
