// Records what this release stores: the real pi plays fixtures-story.ts on each host.
// Usage: npx tsx scripts/fixtures.ts test/fixtures/v<format>-<release>
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RELEASE_MODELS, readTree, SCRATCH_ROOT } from "../test/support/fixtures.ts";
import { HOSTS, type Host, ROOT } from "../test/support/hosts.ts";
import { createScratch, type Files, writeFiles } from "../test/support/scratch.ts";
import { readSession } from "../test/support/session-file.ts";
import { COMMITTED, createScript, PERMISSIONS, RUNS, SETTINGS, UNTRACKED } from "./fixtures-story.ts";

const json = (value: object) => `${JSON.stringify(value, null, 1)}\n`;

async function record(host: Host): Promise<Files> {
  const pi = await createScratch(host, {
    git: true,
    files: COMMITTED,
    models: RELEASE_MODELS,
    agent: SETTINGS,
    settings: { compaction: { keepRecentTokens: 1 } },
    script: createScript(),
  });
  try {
    for (const [path, mode] of Object.entries(PERMISSIONS)) chmodSync(join(pi.cwd, path), mode);
    pi.git("commit", "--all", "--amend", "--no-edit");
    writeFiles(pi.cwd, UNTRACKED);

    for (const args of RUNS) {
      const { failed, stderr } = await pi.run(...args);
      if (failed) throw new Error(stderr);
    }
    // pi prints the session's last answer after the report.
    const cost = JSON.parse((await pi.run("--continue", "/cost json")).stdout.split("\n")[0]);
    if (pi.provider.problems.length > 0) throw new Error(pi.provider.problems.join("\n"));

    const files = {
      "session.jsonl": readFileSync(readSession(pi.agentDir).file, "utf8"),
      "cost.json": `${JSON.stringify(cost)}\n`,
      "repository.fast-export": `${pi.git("fast-export", "--all")}\n`,
      "project.json": json(readTree(pi.cwd)),
      "snapshots.json": json(readTree(join(pi.agentDir, "snapshots"))),
      "outputs.json": json(readTree(join(pi.agentDir, "outputs"))),
    };
    return Object.fromEntries(
      Object.entries(files).map(([name, text]) => [
        name,
        text.replaceAll(pi.root, SCRATCH_ROOT).replaceAll(host.dir, "/pi").replaceAll(ROOT, "/extensions"),
      ]),
    );
  } finally {
    pi.dispose();
  }
}

const [folder] = process.argv.slice(2);
if (!folder || existsSync(folder)) throw new Error("Name a new folder. A release's fixtures are never written again.");
// The recorded permissions must not depend on who records.
process.umask(0o022);
const recordings = await Promise.all(HOSTS.map(record));
for (const [index, { name }] of HOSTS.entries()) writeFiles(join(folder, name), recordings[index]);
writeFiles(join(folder, "agent"), SETTINGS);
