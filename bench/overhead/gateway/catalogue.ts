// Reads the benchmark's tools and queries.
import { readFileSync } from "node:fs";

function rowsOf(file: string): string[][] {
  const lines = readFileSync(new URL(file, import.meta.url), "utf8").split(/\r?\n/);
  return lines.filter((line) => line && !line.startsWith("#")).map((line) => line.split(" | "));
}

function readCatalogue() {
  let server = "";
  const described = new Map<string, string>();
  return rowsOf("catalogue.txt").flatMap(([name, description, list]) => {
    if (!description) {
      server = name.slice(1, -1);
      return [];
    }
    const parameters = { type: "object", properties: {} as Record<string, object>, required: [] as string[] };
    for (const parameter of list.split("; ")) {
      const [, key, optional, numeric, text] = /^(\w+)(\?)?(#)?(?:=(.+))?$/.exec(parameter) ?? [];
      if (text) described.set(server + key, text);
      parameters.properties[key] = { type: numeric ? "number" : "string", description: described.get(server + key) };
      if (!optional) parameters.required.push(key);
    }
    return { name: `mcp__${server}__${name}`, description, parameters };
  });
}

export const CATALOGUE = readCatalogue();

export const QUERY_FILES = ["queries.txt", "fresh-queries.txt"];

export const QUERIES = QUERY_FILES.flatMap((file) =>
  rowsOf(file).map(([query, tool]) => ({ file, query, tool: `mcp__${tool}` })),
);

/** The source of an extension that registers the catalogue. Each tool answers with its arguments. */
export const CATALOGUE_EXTENSION = `export default (pi) => {
  const execute = async (_id, input) => ({ content: [{ type: "text", text: JSON.stringify(input) }] });
  for (const tool of ${JSON.stringify(CATALOGUE)}) pi.registerTool({ ...tool, label: tool.name, execute });
};`;
