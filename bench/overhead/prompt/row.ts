// The fixed part of a request, as the real pi sends it.
import { cpSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { textOf } from "../../../test/provider/request.ts";
import { play, spawn } from "../../../test/provider/script.ts";
import { type Host, ROOT } from "../../../test/support/hosts.ts";
import { createScratch, type Scratch, writeFiles } from "../../../test/support/scratch.ts";
import { tokensOf } from "../../cost/text.ts";

const HEAVY = join(ROOT, "bench/overhead/prompt/heavy");
const PARTS = ["shortPiDocs", "markdownLists", "dedupeContextFiles", "digestContextFiles"];

function furnish(pi: Scratch, folder: string): void {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  writeFiles(pi.agentDir, { "AGENTS.md": read("user.md") });
  writeFiles(pi.root, { "AGENTS.md": read("root.md"), "project/AGENTS.md": read("package.md") });
  if (existsSync(join(folder, "skills"))) {
    cpSync(join(folder, "skills"), join(pi.agentDir, "skills"), { recursive: true });
    return;
  }
  for (const [index, [, name, description]] of [...read("skills.txt").matchAll(/^(.+?): (.+)$/gm)].entries()) {
    const text = `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n---\nSteps.\n`;
    writeFiles(index % 2 ? pi.agentDir : join(pi.cwd, ".pi"), { [`skills/${name}/SKILL.md`]: text });
  }
}

/** The first requests of the trunk and of a write worker. Without `context`, pi is plain. */
async function measure(host: Host, folder: string | undefined, context?: object) {
  const pi = await createScratch(host, {
    extensions: context ? [ROOT] : [],
    agent: { "subagent.json": { context } },
    script: play({ trunk: context ? [spawn("write", "Add a README.")] : [] }),
  });
  // This checkout's long paths would flatter us, so they count as those of a usual install.
  const usual = (text: string): string =>
    text
      .replaceAll(host.dir, `/usr/local/lib${host.dir.slice(host.dir.lastIndexOf("/node_modules"))}`)
      .replaceAll(pi.env.HOME, "/home/dev")
      .replaceAll(pi.root, "/home/dev/shop");
  try {
    if (folder) furnish(pi, folder);
    const { stderr } = await pi.run(...(host.name === "new" ? ["--approve"] : []), "Add a README.");
    return (context ? ["trunk", "w1"] : ["trunk"]).map((session) => {
      const [request] = pi.requests(session);
      if (!request) throw new Error(`${session} sent no request: ${stderr}`);
      const { tools = [], messages } = request.body;
      const sum = (texts: string[]): number => texts.reduce((total, text) => total + tokensOf(usual(text)), 0);
      return {
        system: sum([request.system]),
        tools: sum(
          tools.map(({ name, description, input_schema }) => JSON.stringify({ name, description, input_schema })),
        ),
        messages: sum(messages.map(({ content }) => textOf(content))),
      };
    });
  } finally {
    pi.dispose();
  }
}

/** `folder` holds the context files and skills of a heavy set-up: see docs/reference/prompt.md. */
export async function reportPrompt(host: Host, folder = HEAVY): Promise<void> {
  const [, first] = await measure(host, undefined, {});
  const total = first.system + first.tools + first.messages;
  console.log(`A write worker's first request, in an empty project: ${total} tokens`, first);

  const [{ system: plain }] = await measure(host, folder);
  const cell = (change: number): string => `${change} (${((100 * change) / plain).toFixed(1)}%)`;
  const rows: Record<string, object> = { "plain pi": { trunk: plain, worker: plain } };
  let before = [plain, plain];
  for (let count = 0; count <= PARTS.length; count++) {
    const context = Object.fromEntries(PARTS.map((part, index) => [part, index < count]));
    const sizes = (await measure(host, folder, context)).map(({ system }) => system);
    rows[PARTS[count - 1] ?? "our additions"] = {
      trunk: cell(sizes[0] - before[0]),
      worker: cell(sizes[1] - before[1]),
    };
    before = sizes;
  }
  rows.ours = { trunk: before[0], worker: before[1] };
  rows.change = { trunk: cell(before[0] - plain), worker: cell(before[1] - plain) };
  console.table(rows);
}
