// Writes the JSON Schemas of the settings files, for editors.
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { ROUTING_SCHEMA, SUBAGENT_SCHEMA, TOOLS_SCHEMA } from "../packages/session-subagent/src/config/schemas.ts";

export const SCHEMAS_FOLDER = new URL("../packages/session-subagent/schemas/", import.meta.url);

const FILES = { tools: TOOLS_SCHEMA, "model-routing": ROUTING_SCHEMA, subagent: SUBAGENT_SCHEMA };

/** By file name. The two `allow` keywords are VS Code's own. */
export const JSON_SCHEMAS: [string, object][] = Object.entries(FILES).map(([name, schema]) => [
  `${name}.schema.json`,
  {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: `${name}.json`,
    allowComments: true,
    allowTrailingCommas: true,
    ...schema,
  },
]);

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  mkdirSync(SCHEMAS_FOLDER, { recursive: true });
  for (const [name, schema] of JSON_SCHEMAS) {
    writeFileSync(new URL(name, SCHEMAS_FOLDER), `${JSON.stringify(schema, null, 2)}\n`);
  }
}
