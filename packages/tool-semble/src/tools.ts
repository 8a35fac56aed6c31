import type { AgentToolResult, ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { CONTENT_KINDS, type Content, type Engine } from "./engines/engine.ts";
import { once } from "./engines/once.ts";
import { type Answer, formatHits } from "./format.ts";
import { aroundResultHooks, askGatesToRead, textOf, withText } from "./hooks/host.ts";
import { isReplaced } from "./hooks/local-call.ts";
import { isWithin, locate } from "./paths.ts";
import { lookOf } from "./render.ts";
import { DEFAULT_TOP_K } from "./settings.ts";

const searcher = once(() => import("./search.ts"));

const MAX_TOP_K = 100;

const scopeParameters = { path: Type.Optional(Type.String()), top_k: Type.Optional(Type.Integer()) };

const TOOLS = ["semble_search", "semble_find_related"];

/** The unclipped answer of each search, keyed by the `content` array of its result. */
const answers = new WeakMap<object, Answer>();

const LOCAL_NOTE = "[From local files. An extension replaces read, which may see other files.]";

function obeyUsersHooks(pi: ExtensionAPI): void {
  // The user's permission hooks know `read` but not these tools, so each path is put to them as a `read`.
  pi.on("tool_call", (call, ctx) => {
    if (!TOOLS.includes(call.toolName)) return undefined;
    const { file_path, path }: Record<string, unknown> = call.input;
    const paths = [file_path, path].filter((value) => typeof value === "string");
    // Search also tries a path without its leading `@`, which a gate written for the new host does not expect.
    const spellings = paths.flatMap((one) => [one.replace(/^@/, ""), one]);
    return askGatesToRead(spellings, call, ctx);
  });

  aroundResultHooks(pi, async (raw, runHooks) => {
    if (!TOOLS.includes(raw.toolName)) return runHooks(raw);
    const answer = answers.get(raw.content);
    const note = isReplaced(pi, "read") ? `${LOCAL_NOTE}\n\n` : "";
    // Hooks see whole lines, which are clipped afterwards: a hook that redacts secrets would not recognise half of one.
    const result = await runHooks(withText(raw, note + (answer?.whole ?? textOf(raw))));
    return answer ? withText(result, answer.clip(textOf(result))) : result;
  });
}

export const SEARCH_PROMPT = {
  description:
    'Names (Class.method name) give definitions (long classes outlined) and uses; "quoted text" exact matches; other words ranked chunks. Lines are numbered. path: file or folder.',
  promptSnippet: "Find definitions, uses and code; one call in place of grep, then sed or read",
};

export const RELATED_PROMPT = {
  description: "Find code like that at file_path:line.",
  promptSnippet: "Find similar code",
};

export function registerSearchTools(pi: ExtensionAPI, engine: Engine, maxMegabytes: number): void {
  obeyUsersHooks(pi);
  pi.registerTool({
    name: "semble_search",
    label: "Search code",
    ...SEARCH_PROMPT,
    ...lookOf("semble_search"),
    parameters: Type.Object({
      query: Type.String(),
      ...scopeParameters,
      // A plain enum, since Google's API refuses the anyOf that a union becomes.
      content: Type.Optional(Type.Unsafe<Content>({ type: "string", enum: [...CONTENT_KINDS] })),
    }),
    prepareArguments: dropBlanks,
    async execute(_id, { query, path, top_k, content }, signal, onUpdate, { cwd }) {
      if (!query.trim()) throw new Error("query is empty.");
      const topK = checkTopK(top_k);
      const scope = await locate(path ?? ".", cwd);
      const onProgress = (text: string): void => onUpdate?.(toResult(text));
      const { search } = await searcher();
      const request = { query, content, scope, topK, signal, onProgress };
      const { text, answer } = await search(engine, request, cwd, maxMegabytes);
      const result = toResult(text);
      if (answer) answers.set(result.content, answer);
      return result;
    },
  });

  pi.registerTool({
    name: "semble_find_related",
    label: "Find related code",
    ...RELATED_PROMPT,
    ...lookOf("semble_find_related"),
    parameters: Type.Object({ file_path: Type.String(), line: Type.Integer(), ...scopeParameters }),
    prepareArguments: dropBlanks,
    async execute(_id, { file_path, line, path, top_k }, signal, onUpdate, { cwd }) {
      if (line < 1) throw new Error("line must be 1 or more.");
      const topK = checkTopK(top_k);
      const scope = await locate(path ?? ".", cwd);
      const source = await locate(file_path, cwd);
      if (!source.isFile) throw new Error(`file_path is a folder: ${file_path}`);
      if (!isWithin(scope.path, source.path)) throw new Error(`path must be a folder that contains ${file_path}.`);
      const onProgress = (text: string): void => onUpdate?.(toResult(text));
      const hits = await engine.findRelated({ file: source.path, line, scope, topK, signal, onProgress });
      return toResult(formatHits(hits, cwd));
    },
  });
}

/** Some models fill each optional argument with null or "". pi checks the result against the schema. */
function dropBlanks<Args>(args: unknown): Args {
  const isGiven = ([key, value]: [string, unknown]): boolean => value !== null && (value !== "" || key === "query");
  return Object.fromEntries(Object.entries(Object(args)).filter(isGiven)) as Args;
}

/** Checked here because bounds in the schema would cost tokens in every request. */
function checkTopK(topK: number | undefined): number {
  const count = topK ?? DEFAULT_TOP_K;
  if (count < 1 || count > MAX_TOP_K) throw new Error(`top_k must be from 1 to ${MAX_TOP_K}.`);
  return count;
}

function toResult(text: string): AgentToolResult<undefined> {
  return { content: [{ type: "text", text }], details: undefined };
}
