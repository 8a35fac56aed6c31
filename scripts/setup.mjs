// Installs the workspace with the pinned pnpm, unless it already matches the lock file. Needs only Node and npm.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";

const LOCK = "pnpm-lock.yaml";
const INSTALLED_LOCK = "node_modules/.installed-lock.yaml";

const lock = readFileSync(LOCK, "utf8");
if (!existsSync(INSTALLED_LOCK) || readFileSync(INSTALLED_LOCK, "utf8") !== lock) {
  console.error(
    'Installing this clone\'s packages, which takes about half a minute. Warnings of "Failed to create bin" are harmless.',
  );
  const { packageManager } = JSON.parse(readFileSync("package.json", "utf8"));
  const args = ["--yes", packageManager, "install", "--frozen-lockfile", "--config.confirmModulesPurge=false"];
  // On Windows npx is a batch file, which only a shell can start. No argument comes from a user.
  const { status } = spawnSync("npx", args, { stdio: ["ignore", 2, 2], shell: process.platform === "win32" });
  if (status !== 0) process.exit(status ?? 1);
  writeFileSync(INSTALLED_LOCK, lock);
}
