import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { installPeers, PEERS, peerFolder } from "../../bench/cost/peers.ts";
import { findSpawn } from "../../bench/cost/spawn-tools.ts";
import { bash, play, spawn } from "../provider/script.ts";
import { HOSTS, NEW } from "../support/hosts.ts";
import { writeFiles } from "../support/scratch.ts";
import { failed, succeeded } from "./jobs.ts";
import { CLONE, createUser } from "./user.ts";

const THEIR_TASK = "A task for their agent.";
const GATED = bash("rm -rf src");
const BLOCKED = failed("Dangerous command blocked");

/** Each one's tool, what its own agent is given to do, and the results of that. */
const NEIGHBOURS = [
  ...HOSTS.map((host) => ({
    host,
    name: "the example",
    tool: "subagent",
    job: { trunk: [GATED] },
    results: [BLOCKED],
  })),
  // Its agents load no extension, and so no gate, with or without ours.
  {
    host: NEW,
    name: "pi-subagents",
    tool: "subagent",
    job: { trunk: [bash("echo ran")] },
    results: [succeeded("ran")],
  },
  // Its agents load every extension, and so each is a trunk.
  {
    host: NEW,
    name: "@tintinweb/pi-subagents",
    tool: "Agent",
    job: { trunk: [spawn("write", "Clear up.")], w1: [GATED] },
    results: [BLOCKED, succeeded("w1 done")],
  },
];

test.each(NEIGHBOURS)(
  "beside $name and pi's gate on the $host.name host",
  async ({ host, name, tool, job, results }) => {
    const version = PEERS.find((peer) => peer.name === name)?.version;
    const example = (path: string) => readFileSync(join(host.dir, "examples/extensions", path), "utf8");
    const pi = await createUser(host, { "extensions/permission-gate.ts": example("permission-gate.ts") });
    await pi.manage("install", CLONE);
    if (version) {
      await installPeers([`${name}@${version}`]);
      await pi.manage("install", peerFolder(name));
    } else {
      writeFiles(pi.agentDir, {
        "extensions/subagent/index.ts": example("subagent/index.ts"),
        "extensions/subagent/agents.ts": example("subagent/agents.ts"),
        "agents/worker.md": "---\nname: worker\ndescription: Works\ntools: read, bash\n---\nWork.",
      });
    }
    const theirSpawn = { calls: [findSpawn([tool])(THEIR_TASK)] };

    // Their agent could write, so it is no way out for the trunk or a read worker. The gate holds in our workers.
    pi.willSay({
      trunk: [theirSpawn, spawn("read", "Look."), spawn("write", "Clear up.")],
      w1: [theirSpawn],
      w2: [GATED, bash("echo it > made")],
    });
    const ours = await pi.run("Go.");
    expect(ours.stdout, ours.stderr).toBe("Done.");
    expect(pi.results()).toEqual([failed(tool), succeeded("Done."), succeeded("Changed: made")]);
    expect(pi.results("w1")).toEqual([failed(tool)]);
    expect(pi.results("w2")).toEqual([BLOCKED, succeeded("")]);

    // Once the user hands their tool to the trunk, their agent runs.
    writeFiles(pi.agentDir, { "tools.json": { mainExtra: [`+${tool}`] } });
    const [trunk, theirs] = [play({ trunk: [theirSpawn] }), play({ ...job, trunk: [...job.trunk, "Their report."] })];
    pi.willSay((request) => (request.text.includes("Use theirs.") ? trunk : theirs)(request));
    const both = await pi.run("Use theirs.");
    expect(both.stdout, both.stderr).toBe("Done.");
    expect(pi.provider.requests.flatMap((request) => request.results)).toEqual([
      ...results,
      succeeded("Their report."),
    ]);
    expect(existsSync(join(pi.cwd, "src"))).toBe(true);
  },
);
