// The settings files. A description also tells the user, after a bad value, what its key takes.
import { type TProperties, Type } from "@sinclair/typebox";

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
