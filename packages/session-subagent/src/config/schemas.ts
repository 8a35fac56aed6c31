// The settings files. Editors show a description, and so does the message after a bad value.
// After a change, `npm run schemas` writes the JSON Schemas again.
import { type TProperties, Type } from "@sinclair/typebox";
import {
  type Limits,
  ORCHESTRATOR_MODES,
  type OrchestratorMode,
  READ_ONLY_MODES,
  type ReadOnlyMode,
  type ToolList,
} from "../contract.ts";
import { CONTEXT_SCHEMA } from "./context.ts";
import { DEFAULT_LIMITS, DEFAULT_TOOLS_CONFIG } from "./defaults.ts";
import { SETTINGS_VERSION } from "./parse.ts";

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
  common: toolList("common", "the trunk, read workers and write workers"),
  readExtra: toolList("readExtra", "read workers"),
  writeExtra: toolList("writeExtra", "write workers"),
  mainExtra: toolList("mainExtra", "the trunk"),
});

export const ROUTING_SCHEMA = settingsFile("The models that workers run on, by tier.", {
  high: tier("hard tasks"),
  medium: tier("ordinary tasks"),
  low: tier("look-ups"),
});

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
    Type.Unsafe<OrchestratorMode>({
      type: "string",
      enum: ORCHESTRATOR_MODES,
      default: "strict",
      description: `The mode that a session starts in: ${ORCHESTRATOR_MODES.join(", ")}.`,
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
