// Files of our own, in pi's agent folder: private, whole or absent, and cleaned up.
import { mkdirSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { dirname, join } from "node:path";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 30;

/** Writes a file that is named for its content. If it is there already, that counts as a use. */
export function writeOnce(file: string, content: string | Buffer): void {
  if (statSync(file, { throwIfNoEntry: false })?.size === Buffer.byteLength(content)) {
    utimesSync(file, new Date(), new Date());
    return;
  }
  writeWhole(file, content);
}

export function writeWhole(file: string, content: string | Buffer): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.${process.pid}.part`;
  try {
    writeFileSync(draft, content, { mode: 0o600 });
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** In bytes, with all that is in it. */
export async function sizeOnDisk(path: string): Promise<number> {
  const stats = await lstat(path);
  let size = stats.size;
  for (const name of stats.isDirectory() ? await readdir(path) : []) size += await sizeOnDisk(join(path, name));
  return size;
}

/** Removes from `folders` what has not been used for 30 days, and then the oldest, down to `maxBytes`. Never rejects. */
export async function sweep(folders: string[], maxBytes: number): Promise<void> {
  const items: { path: string; usedAt: number; size: number }[] = [];
  for (const folder of folders) {
    for (const name of await readdir(folder).catch(() => [])) {
      const path = join(folder, name);
      const stats = await lstat(path).catch(() => undefined);
      const size = stats?.isDirectory() ? await sizeOnDisk(path).catch(() => 0) : stats?.size;
      if (stats) items.push({ path, usedAt: stats.mtimeMs, size: size ?? 0 });
    }
  }
  let total = 0;
  for (const { path, usedAt, size } of items.sort((a, b) => b.usedAt - a.usedAt)) {
    total += size;
    const age = Date.now() - usedAt;
    // A running session may still need what was used in the last day, so that stays whatever its size.
    const isDue = age > KEPT_DAYS * DAY_MS || (total > maxBytes && age > DAY_MS);
    if (isDue) await rm(path, { recursive: true, force: true }).catch(() => {});
  }
}
