import { readFile } from "node:fs/promises";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { locate } from "../paths.ts";
import { textOf, withText } from "./host.ts";
import { isReplaced } from "./local-call.ts";
import { isPlain } from "./orchestrator.ts";

const ONE_MORE = /\n\n\[1 more lines in file\. Use offset=(\d+) to continue\.\]$/;

/** pi counts the nothing after a file's last line break as a line, and invites the model to spend a request on it. */
export function dropFalseContinuation(pi: ExtensionAPI): void {
  pi.on("tool_result", async (result, ctx) => {
    const note = result.toolName === "read" && ONE_MORE.exec(textOf(result));
    if (!note || isReplaced(pi, "read") || isPlain(pi, ctx)) return undefined;
    const text = await locate(String(result.input.path), ctx.cwd)
      .then(({ path }) => readFile(path, "utf8"))
      .catch(() => "");
    const isAtEnd = text.endsWith("\n") && text.split("\n").length === Number(note[1]);
    return isAtEnd ? { content: withText(result, textOf(result).slice(0, note.index)).content } : undefined;
  });
}
