// What 100 extra tools add to a request, and how often `search_tools` finds the right one, through the real pi.
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { call, play, spawn, together } from "../../../test/provider/script.ts";
import type { Host } from "../../../test/support/hosts.ts";
import { createScratch, type Files } from "../../../test/support/scratch.ts";
import { CATALOGUE, CATALOGUE_EXTENSION, QUERIES, QUERY_FILES } from "./catalogue.ts";

const EXTRAS = { "extensions/catalogue.ts": CATALOGUE_EXTENSION, "tools.json": { writeExtra: ["+mcp__*"] } };

/** The tokens of a write worker's tools and system prompt, and its answers to the queries. */
async function measure(host: Host, agent: Files) {
  const searches = together(...QUERIES.map(({ query }) => call("search_tools", { query })));
  const pi = await createScratch(host, { agent, script: play({ trunk: [spawn("write", "Search")], w1: [searches] }) });
  try {
    const { stderr } = await pi.run("Go");
    const [first] = pi.requests("w1");
    if (!first) throw new Error(`No worker ran: ${stderr}`);
    // The scratch folder's random name would move the count.
    const system = first.system.replaceAll(pi.root, "");
    return { tokens: countTokens(JSON.stringify(first.body.tools) + system), results: pi.results("w1") };
  } finally {
    pi.dispose();
  }
}

export async function reportGateway(host: Host): Promise<void> {
  const none = await measure(host, {});
  const direct = await measure(host, { ...EXTRAS, "subagent.json": { context: { toolsOnDemand: false } } });
  const onDemand = await measure(host, EXTRAS);
  const [before, after] = [direct.tokens - none.tokens, onDemand.tokens - none.tokens];
  const cut = (100 * (1 - after / before)).toFixed(1);
  console.log(`${CATALOGUE.length} tools add ${before} tokens, or ${after} on demand (-${cut}%)`);

  const ranked = QUERIES.map((row, at) => {
    const lines = onDemand.results[at].text.split("\n");
    return { ...row, rank: lines.findIndex((line) => line.startsWith(`${row.tool}:`)) + 1 || Infinity };
  });
  for (const file of QUERY_FILES) {
    const rows = ranked.filter((row) => row.file === file);
    const within = (top: number): number => rows.filter(({ rank }) => rank <= top).length;
    console.log(`  ${file}, of ${rows.length}: first ${within(1)}, top five ${within(5)}, top eight ${within(8)}`);
    for (const { query } of rows.filter(({ rank }) => rank > 5)) console.log(`    missed: ${query}`);
  }
}
