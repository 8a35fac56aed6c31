import { realpathSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/[\\/]$/, "");

export interface Host {
  name: "old" | "new";
  /** The installed package's folder. */
  dir: string;
  node: string;
  cli: string;
}

const oldDir = realpathSync(join(ROOT, "node_modules/@mariozechner/pi-coding-agent"));
const newModules = join(ROOT, "test/hosts/new/node_modules");
const newDir = realpathSync(join(newModules, "@earendil-works/pi-coding-agent"));

export const OLD: Host = { name: "old", dir: oldDir, node: process.execPath, cli: join(oldDir, "dist/cli.js") };

/** The new host needs Node 22.19, so it brings its own. */
export const NEW: Host = {
  name: "new",
  dir: newDir,
  node: join(newModules, "node/bin", process.platform === "win32" ? "node.exe" : "node"),
  cli: join(newDir, "dist/bundle/cli.js"),
};

export const HOSTS = [OLD, NEW];

/** For all but the core of a spawn, since the old host is slow to start. `BOTH_HOSTS=1 npm test` runs that on both too. */
export const ANY_HOST = process.env.BOTH_HOSTS ? HOSTS : [NEW];

export const PACKAGES = {
  search: join(ROOT, "packages/tool-semble"),
  subagent: join(ROOT, "packages/session-subagent"),
  orchestrator: join(ROOT, "packages/session-orchestrator"),
};

/** All three packages, built. Inside the checkout, where their dependencies resolve. */
export const BUNDLES = join(ROOT, ".cache/bundles");

/** What a test loads, unless it names its extensions. */
export const PRODUCT = process.env.BOTH_HOSTS ? ROOT : BUNDLES;
