// Other sub-agent extensions, each with its default settings.
import { mkdirSync } from "node:fs";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { execa } from "execa";

export const PEERS = [
  { name: "pi-subagents", version: "0.88.1" },
  { name: "@tintinweb/pi-subagents", version: "0.19.0" },
];

// Outside the checkout, where a peer would find our copy of the old host and import that.
const FOLDER = join(tmpdir(), `pi-bench-peers-${userInfo().username}`);

export const peerFolder = (name: string): string => join(FOLDER, "node_modules", name);

export async function installPeers(packages: string[]): Promise<void> {
  if (packages.length === 0) return;
  mkdirSync(FOLDER, { recursive: true, mode: 0o700 });
  // The host supplies their peer dependencies.
  await execa("npm", ["install", "--prefix", FOLDER, "--legacy-peer-deps", "--ignore-scripts", ...packages]);
}
