// `read` lists a folder. The trunk has no shell, and one more tool would cost each of its requests.

import { readdir } from "node:fs/promises";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Scope } from "../context/stage.ts";
import { aroundResultHooks, withText } from "../host/hooks.ts";
import { targetOf } from "../host/paths.ts";
import { textOf } from "../text/content.ts";
import { markAsLocal } from "./local.ts";

const MAX_NAMES = 500;

async function listFolder({ path, offset, limit }: Record<string, unknown>, cwd: string): Promise<string> {
  const entries = await readdir(await targetOf("read", String(path), cwd), { withFileTypes: true });
  const all = entries.map((one) => one.name + (one.isDirectory() ? "/" : "")).sort();
  const start = Math.max(0, (Number(offset) || 1) - 1);
  const end = start + Math.min(MAX_NAMES, Number(limit) || MAX_NAMES);
  const more = all.length > end ? [`[${all.length - end} more. Use offset=${end + 1}.]`] : [];
  return [`[A folder of ${all.length}]`, ...all.slice(start, end), ...more].join("\n");
}

export function listFolders(pi: ExtensionAPI, scope: Scope): void {
  aroundResultHooks(pi, async (result, runHooks, ctx) => {
    const { toolName, input, content, isError } = result;
    const isFolder = toolName === "read" && isError && textOf(content).includes("EISDIR") && !scope.isPlain(ctx);
    const listing = isFolder && (await listFolder(input, ctx.cwd).catch(() => undefined));
    return runHooks(listing ? { ...withText(result, markAsLocal(pi, listing)), isError: false } : result);
  });
}
