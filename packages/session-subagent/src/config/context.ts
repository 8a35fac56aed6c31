// The `context` key of subagent.json: a switch for each part of the context economy, and its sizes.
import { type Static, Type } from "@sinclair/typebox";

const flag = (what: string, initial = true) =>
  Type.Boolean({ default: initial, description: `true or false: ${what}.` });

function size(what: string, initial: number, minimum: number, maximum = 10_000_000) {
  return Type.Integer({ default: initial, minimum, maximum, description: `${what}, from ${minimum} to ${maximum}.` });
}

const KEEPS = ["head", "tail", "ends", "failures", "all"] as const;

export type Keep = (typeof KEEPS)[number];

const CUT_RULE = Type.Object(
  {
    chars: Type.Optional(
      Type.Integer({ minimum: 1000, description: "The characters to keep of a result, from 1000." }),
    ),
    keep: Type.Optional(
      Type.Unsafe<Keep>({ type: "string", enum: KEEPS, description: `The part to keep: ${KEEPS.join(", ")}.` }),
    ),
  },
  { additionalProperties: false, description: 'An object with "chars", "keep" or both.' },
);

const KEYS = {
  masking: flag("whether old tool results are replaced in what is sent"),
  keepSteps: size("The number of newest steps that masking leaves whole", 8, 1),
  truncation: flag("whether long tool results are cut as they are stored"),
  truncate: Type.Record(Type.String(), CUT_RULE, {
    default: {},
    description: `For each tool's name, or "*": an object with "chars" (1000 or more) and "keep" (${KEEPS.join(", ")}).`,
  }),
  compaction: flag("whether to compact early, and inside a run"),
  compactAt: size("The percentage of the model's window at which to compact", 70, 10, 95),
  tokenizer: flag("whether a real tokenizer counts near a threshold"),
  toolOrder: flag("whether tools are sent in one fixed order"),
  breakpoints: flag("whether to mark the end of stable history for Anthropic's cache"),
  openAiCache: flag("whether workers share keys to OpenAI's cache, and requests to it get marks", false),
  shortPiDocs: flag("whether the guide to pi's manual in the system prompt is cut to one line"),
  markdownLists: flag("whether pi's XML list of skills is sent as Markdown"),
  dedupeContextFiles: flag("whether a paragraph that context files repeat is sent once"),
  digestContextFiles: flag("whether context files over their budget shrink to digests"),
  contextFileTokens: size("The tokens of context files that are sent as written", 8000, 0),
  preloadSkills: Type.Array(Type.String(), { default: [], description: "A list of the names of skills to preload." }),
  skills: flag("whether invoked skills are shortened, and get_skill_detail is offered"),
  skillDigestsEverywhere: flag("whether the session that does the work gets digests of skills too", false),
  toolsOnDemand: flag("whether three tools stand in for many extra tools"),
  toolTokens: size("The tokens of extra tools' definitions past which they are offered on demand", 4000, 0),
  inheritance: flag("whether the history that a worker inherits is bounded"),
  inheritTokens: size("The tokens of history that a worker inherits, besides the latest request", 2000, 500),
};

const COMPLETE = Type.Object(KEYS);

export type ContextSettings = Static<typeof COMPLETE>;

export const CONTEXT_SCHEMA = Type.Partial(COMPLETE, {
  description: "An object with a switch for each part of the context economy.",
  additionalProperties: false,
});

export function mergeContext(layers: (Partial<ContextSettings> | undefined)[]): ContextSettings {
  const defaults = Object.entries(KEYS).map(([key, schema]) => [key, "default" in schema ? schema.default : undefined]);
  const truncate: ContextSettings["truncate"] = {};
  for (const [tool, rule] of layers.flatMap((layer) => Object.entries(layer?.truncate ?? {}))) {
    truncate[tool] = { ...truncate[tool], ...rule };
  }
  return Object.assign(Object.fromEntries(defaults), ...layers, { truncate });
}
