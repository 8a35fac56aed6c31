// Every setting, with its default. Editors show a description, and so does the message after a bad value.
// After a change, `npm run schemas` writes the JSON Schemas again.

import { type Static, type TProperties, Type } from "@sinclair/typebox";
import {
  type Limits,
  ORCHESTRATOR_MODES,
  type OrchestratorMode,
  READ_ONLY_MODES,
  type ReadOnlyMode,
  SPAWN_TOOLS,
  type ToolList,
} from "../contract.ts";

/** A file with no `version` is of version 1. */
export const SETTINGS_VERSION = 1;

/** They come from another package, which need not be installed. */
export const SEARCH_TOOLS = ["semble_search", "semble_find_related"];

export const DEFAULT_TOOLS_CONFIG: Readonly<Record<ToolList, readonly string[]>> = {
  common: ["read", "scratchpad", "task", "git_read", "diff", ...SEARCH_TOOLS],
  readExtra: ["bash"],
  writeExtra: ["bash", "edit", "write"],
  mainExtra: [SPAWN_TOOLS.read, SPAWN_TOOLS.write],
};

/** Long real prompts take 150 steps and an hour. */
export const DEFAULT_LIMITS: Limits = { steps: 400, dollars: 50, minutes: 180, parallel: 8, silence: 10 };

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
  openAiCache: flag("whether workers share keys to OpenAI's cache, and requests to it get marks"),
  shortPiDocs: flag("whether the guide to pi's manual in the system prompt is cut to one line"),
  markdownLists: flag("whether pi's XML list of skills is sent as Markdown"),
  dedupeContextFiles: flag("whether a paragraph that context files repeat is sent once"),
  digestContextFiles: flag("whether context files over their budget shrink to digests"),
  contextFileTokens: Type.Optional(
    Type.Integer({
      minimum: 0,
      maximum: 10_000_000,
      description:
        "The tokens of context files that are sent as written, from 0 to 10000000. Unset, a session that does the work gets them whole.",
    }),
  ),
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

const CONTEXT_SCHEMA = Type.Partial(COMPLETE, {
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

function settingsFile<Keys extends TProperties>(description: string, keys: Keys) {
  const $schema = Type.Optional(Type.String({ description: "The address of this file's JSON Schema, for editors." }));
  const version = Type.Optional(
    Type.Literal(SETTINGS_VERSION, {
      default: 1,
      description: `The number ${SETTINGS_VERSION}, the version of this format.`,
    }),
  );
  return Type.Object({ $schema, version, ...keys }, { description, additionalProperties: false });
}

function toolList(list: ToolList, holders: string) {
  const entry = Type.String({ pattern: "[^\\s+-]", maxLength: 200 });
  const description = `A list of tool names or globs for ${holders}, such as ["+db_query", "-diff"]. Plain names replace the inherited list.`;
  return Type.Optional(Type.Array(entry, { default: DEFAULT_TOOLS_CONFIG[list], description }));
}

function tier(tasks: string) {
  const model = Type.String({ pattern: "\\S" });
  const description = `The model for ${tasks}, as "provider/id" with an optional ":thinking-level", or a list of them in fallback order. [] has it detected.`;
  return Type.Optional(Type.Union([model, Type.Array(model)], { default: [], description }));
}

export const TOOLS_SCHEMA = settingsFile("Who has which tools. Plain names replace a list; +name and -name edit it.", {
  common: toolList("common", "the main session, read workers and write workers"),
  readExtra: toolList("readExtra", "read workers"),
  writeExtra: toolList("writeExtra", "write workers"),
  mainExtra: toolList("mainExtra", "the main session"),
});

export const ROUTING_SCHEMA = settingsFile("The models that workers run on, by tier.", {
  high: tier("hard tasks"),
  medium: tier("ordinary tasks"),
  low: tier("look-ups"),
});

export const CHECK_LENGTH = 2000;
/** Ten days. A timer cannot wait much longer. */
const MAX_MINUTES = 14_400;

function count(limit: keyof Limits, what: string) {
  return Type.Optional(Type.Integer({ default: DEFAULT_LIMITS[limit], minimum: 1, description: `${what}, from 1.` }));
}

function minutes(limit: keyof Limits, what: string) {
  const description = `${what}, above 0 and up to ${MAX_MINUTES}.`;
  return Type.Optional(
    Type.Number({ default: DEFAULT_LIMITS[limit], exclusiveMinimum: 0, maximum: MAX_MINUTES, description }),
  );
}

function group<Keys extends TProperties>(description: string, keys: Keys) {
  return Type.Optional(Type.Object(keys, { description, additionalProperties: false }));
}

export const SUBAGENT_SCHEMA = settingsFile("What workers may spend and do.", {
  orchestrator: Type.Optional(
    Type.Unsafe<OrchestratorMode | "on">({
      type: "string",
      enum: [...ORCHESTRATOR_MODES, "on"],
      default: "strict",
      description: `The mode that a session starts in: ${ORCHESTRATOR_MODES.join(", ")}.`,
    }),
  ),
  check: Type.Optional(
    Type.String({
      pattern: "\\S",
      maxLength: CHECK_LENGTH,
      description: 'The shell command that judges a worker\'s changes, such as "npm test".',
    }),
  ),
  limits: group("An object of limits. A project can only lower them.", {
    steps: count("steps", "The number of responses that a worker may take"),
    dollars: Type.Optional(
      Type.Number({
        default: DEFAULT_LIMITS.dollars,
        exclusiveMinimum: 0,
        description: "The dollars that a worker may spend, above 0.",
      }),
    ),
    minutes: minutes("minutes", "The minutes that a worker may run"),
    parallel: count("parallel", "The number of workers that run at once"),
    silence: minutes("silence", "The minutes for which a worker's model may send nothing"),
  }),
  readOnly: Type.Optional(
    Type.Unsafe<ReadOnlyMode>({
      type: "string",
      enum: READ_ONLY_MODES,
      default: "auto",
      description: `What keeps a read worker's shell from writing: ${READ_ONLY_MODES.join(", ")}.`,
    }),
  ),
  sandboxNetwork: Type.Optional(
    Type.Boolean({
      default: false,
      description: "true or false: whether a read worker's sandbox has the network. A project can only switch it off.",
    }),
  ),
  excludeExtensions: Type.Optional(
    Type.Array(Type.String({ pattern: "\\S", maxLength: 500 }), {
      default: [],
      description: 'A list of extensions that workers do not load, such as ["notify"]. Only in your own file.',
    }),
  ),
  context: Type.Optional(CONTEXT_SCHEMA),
});
