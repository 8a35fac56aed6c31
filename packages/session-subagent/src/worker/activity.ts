// Watches what a worker really does, for the footer of its report.
import { relative, resolve } from "node:path";
import type { ExtensionAPI, SessionEntry } from "@mariozechner/pi-coding-agent";
import type { Activity } from "../branch/format.ts";
import { usageOf } from "../host/tree.ts";
import type { Worker } from "./crew.ts";

export function countEntry(activity: Activity, entry: SessionEntry): void {
  activity.cost += usageOf(entry)?.cost.total ?? 0;
  if (entry.type === "message" && entry.message.role === "assistant") activity.steps++;
}

export function watchEdits(pi: ExtensionAPI, { activity, cwd }: Worker): void {
  pi.on("tool_result", ({ toolName, input, isError }) => {
    if (isError || (toolName !== "edit" && toolName !== "write")) return;
    const file = relative(cwd, resolve(cwd, String(input.path)));
    if (!activity.files.includes(file)) activity.files.push(file);
  });
}
