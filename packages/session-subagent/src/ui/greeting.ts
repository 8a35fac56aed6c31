// One line at the first launch of the terminal interface.

import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type ExtensionAPI, getAgentDir } from "@mariozechner/pi-coding-agent";
import { host, notify } from "../host/current.ts";

const GREETING = "pi now hands its work to workers. /workers shows them, and /cost the bill.";

export function greetOnce(pi: ExtensionAPI): void {
  pi.on("session_start", (_event, ctx) => {
    const marker = join(getAgentDir(), "subagent-greeted");
    if (host.outputMode(ctx) !== "terminal" || existsSync(marker)) return;
    notify(ctx, GREETING);
    // In a folder that cannot be written, it is only said again.
    void writeFile(marker, "").catch(() => {});
  });
}
