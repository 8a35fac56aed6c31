// npm run bench:overhead: what the extensions add to pi, in time, memory and tokens.
import { parseArgs } from "node:util";
import { HOSTS, type Host, NEW, ROOT } from "../../test/support/hosts.ts";
import { choose, runBenchmark } from "../cli.ts";
import { measureFiles } from "./files.ts";
import { reportGateway } from "./gateway/row.ts";
import { reportHooks } from "./hooks/row.ts";
import { reportPrompt } from "./prompt/row.ts";
import { reportStart } from "./start.ts";

const HELP = `npm run bench:overhead -- [options] [FOLDER]
  --rows a,b       any of start, files, hooks, prompt and gateway (default: all)
  --host old,new   the pi to run (default: new for start and files, both for the others)
  --starts N       start: how many starts to time (default: 15)
  --no-peers       start: leave out the other sub-agent extensions
  --messages N,N   hooks: the lengths of the sessions (default: 2000,20000)
  FOLDER           prompt: your own context files and skills, as in docs/reference/prompt.md`;

function countOf(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${flag} takes a whole number above 0, not "${text}".`);
  return Number(text);
}

await runBenchmark(async () => {
  const { values: options, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      rows: { type: "string" },
      host: { type: "string" },
      starts: { type: "string", default: "15" },
      "no-peers": { type: "boolean" },
      messages: { type: "string", default: "2000,20000" },
      help: { type: "boolean" },
    },
  });
  if (options.help) return console.log(HELP);
  const starts = countOf("--starts", options.starts);
  const sizes = options.messages.split(",").map((text) => countOf("--messages", text));
  const all = [
    { name: "start", hosts: [NEW], report: (host: Host) => reportStart(host, starts, !options["no-peers"]) },
    { name: "files", hosts: [NEW], report: async (host: Host) => console.table([await measureFiles(host, ROOT)]) },
    { name: "hooks", hosts: HOSTS, report: (host: Host) => reportHooks(host, sizes) },
    { name: "prompt", hosts: HOSTS, report: (host: Host) => reportPrompt(host, positionals[0]) },
    { name: "gateway", hosts: HOSTS, report: reportGateway },
  ];
  const rows = options.rows ? choose(all, options.rows) : all;
  if (positionals.length > (rows.some(({ name }) => name === "prompt") ? 1 : 0)) throw new Error(HELP);
  for (const { name, hosts, report } of rows) {
    for (const host of options.host ? choose(HOSTS, options.host) : hosts) {
      console.log(`\n${name}, on the ${host.name} host`);
      await report(host);
    }
  }
});
