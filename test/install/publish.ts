// Clones the last commit, sets the clone up as the README says, packs its packages, and serves all that on loopback.
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../support/hosts.ts";
import { startServer } from "./server.ts";

export default async function publish({ provide }) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-install-")));
  const [bare, clone] = [join(root, "git/pi-orchestrator.git"), join(root, "a clone")];
  const upstream = (await execa("npm", ["config", "get", "registry"])).stdout;
  const server = await startServer(root, upstream);
  function cleanUp(): void {
    server.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }

  async function pack(folder: string): Promise<void> {
    const { packageManager } = JSON.parse(readFileSync(join(clone, "package.json"), "utf8"));
    const cwd = join(clone, "packages", folder);
    await execa("npx", ["--yes", packageManager, "pack", "--out", "packed.tgz"], { cwd });
    const { stdout } = await execa("tar", ["-xzOf", "packed.tgz", "package/package.json"], { cwd });
    server.publish({ manifest: JSON.parse(stdout), tarball: readFileSync(join(cwd, "packed.tgz")) });
  }

  try {
    await execa("git", ["clone", "--bare", "--no-local", "--single-branch", ROOT, bare]);
    await execa("git", ["update-server-info"], { cwd: bare });
    // Git for Windows clones with this setting.
    await execa("git", ["clone", "--config", "core.autocrlf=true", bare, clone]);
    await execa("npm", ["run", "setup"], { cwd: clone });
    await Promise.all(readdirSync(join(clone, "packages")).map(pack));
  } catch (error) {
    cleanUp();
    throw error;
  }
  provide("sources", { clone, server: server.url, npmCache: join(root, "npm-cache") });
  return cleanUp;
}
