// `read` lists a folder. The trunk has no shell, and one more tool would cost each of its requests.

import { readdirSync } from "node:fs";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Scope } from "../economy/stage.ts";
import { targetOf } from "../host/paths.ts";
import { textOf } from "../text/content.ts";

const MAX_NAMES = 500;

export function listFolders(pi: ExtensionAPI, scope: Scope): void {
  pi.on("tool_result", async ({ toolName, input, content, isError }, ctx) => {
    if (toolName !== "read" || !isError || !textOf(content).includes("EISDIR") || scope.isPlain(ctx)) return undefined;
    const all = readdirSync(await targetOf(toolName, String(input.path), ctx.cwd), { withFileTypes: true })
      .map((one) => one.name + (one.isDirectory() ? "/" : ""))
      .sort();
    const start = Math.max(0, (Number(input.offset) || 1) - 1);
    const end = start + Math.min(MAX_NAMES, Number(input.limit) || MAX_NAMES);
    const more = all.length > end ? [`[${all.length - end} more. Use offset=${end + 1}.]`] : [];
    return {
      isError: false,
      content: [{ type: "text", text: [`[A folder of ${all.length}]`, ...all.slice(start, end), ...more].join("\n") }],
    };
  });
}
