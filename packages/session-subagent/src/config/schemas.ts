// The settings files. A description also tells the user, after a bad value, what its key takes.
import { type TProperties, Type } from "@sinclair/typebox";
import { READ_ONLY_MODES, type ReadOnlyMode } from "../contract.ts";
import { CONTEXT_SCHEMA } from "./context.ts";

export const SETTINGS_VERSION = 1;

function settingsFile<Keys extends TProperties>(description: string, keys: Keys) {
  const $schema = Type.Optional(Type.String({ description: "The address of this file's JSON Schema, for editors." }));
  const version = Type.Optional(
    Type.Literal(SETTINGS_VERSION, { description: `The number ${SETTINGS_VERSION}, the version of this format.` }),
  );
  return Type.Object({ $schema, version, ...keys }, { description, additionalProperties: false });
}

function toolList(holders: string) {
  const entry = Type.String({ pattern: "[^\\s+-]", maxLength: 200 });
  const description = `A list of tool names or globs for ${holders}, such as ["+db_query", "-diff"].`;
  return Type.Optional(Type.Array(entry, { description }));
}

function tier(tasks: string) {
  const model = Type.String({ pattern: "\\S" });
  const description = `The model for ${tasks}, as "provider/id" with an optional ":thinking-level", or a list of them in fallback order.`;
  return Type.Optional(Type.Union([model, Type.Array(model)], { description }));
}

export const TOOLS_SCHEMA = settingsFile("Who has which tools. Plain names replace a list; +name and -name edit it.", {
  common: toolList("the trunk and every worker"),
  readExtra: toolList("read workers"),
  writeExtra: toolList("write workers"),
  mainExtra: toolList("the trunk"),
});

export const ROUTING_SCHEMA = settingsFile("The models that workers run on, by tier.", {
  high: tier("hard tasks"),
  medium: tier("ordinary tasks"),
  low: tier("look-ups"),
});

/** Ten days. A timer cannot wait much longer. */
const MAX_MINUTES = 14_400;

const count = (what: string) => Type.Optional(Type.Integer({ minimum: 1, description: `${what}, from 1.` }));

function minutes(what: string) {
  const description = `${what}, above 0 and up to ${MAX_MINUTES}.`;
  return Type.Optional(Type.Number({ exclusiveMinimum: 0, maximum: MAX_MINUTES, description }));
}

function group<Keys extends TProperties>(description: string, keys: Keys) {
  return Type.Optional(Type.Object(keys, { description, additionalProperties: false }));
}

export const SUBAGENT_SCHEMA = settingsFile("What workers may spend and do.", {
  limits: group("An object of limits. A project can only lower them.", {
    steps: count("The number of responses that a worker may take"),
    dollars: Type.Optional(
      Type.Number({ exclusiveMinimum: 0, description: "The dollars that a worker may spend, above 0." }),
    ),
    minutes: minutes("The minutes that a worker may run"),
    parallel: count("The number of workers that run at once"),
    silence: minutes("The minutes for which a worker's model may send nothing"),
  }),
  readOnly: Type.Optional(
    Type.Unsafe<ReadOnlyMode>({
      type: "string",
      enum: READ_ONLY_MODES,
      description: `What keeps a read worker's shell from writing: ${READ_ONLY_MODES.join(", ")}.`,
    }),
  ),
  sandboxNetwork: Type.Optional(
    Type.Boolean({
      description: "true or false: whether a read worker's sandbox has the network. Only in your own file.",
    }),
  ),
  excludeExtensions: Type.Optional(
    Type.Array(Type.String({ pattern: "\\S", maxLength: 500 }), {
      description: 'A list of extensions that workers do not load, such as ["notify"]. Only in your own file.',
    }),
  ),
  context: Type.Optional(CONTEXT_SCHEMA),
});
