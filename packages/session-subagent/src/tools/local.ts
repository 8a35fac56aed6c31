// Our tools read this machine's disk, even when an extension sends `read` to another machine.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";

const LOCAL_NOTE = "[From local files. An extension replaces read, which may see other files.]";

/** Says where the text came from, if `read` might disagree with it. */
export function markAsLocal(pi: ExtensionAPI, text: string): string {
  const origin = pi.getAllTools().find(({ name }) => name === "read")?.sourceInfo;
  return origin && origin.source !== "builtin" ? `${LOCAL_NOTE}\n\n${text}` : text;
}
