// The text of a message, and text on one line.
import type { ImageContent, TextContent, ThinkingContent, ToolCall } from "@mariozechner/pi-ai";

type Block = TextContent | ImageContent | ThinkingContent | ToolCall;

export function blocksOf<T extends Block>(content: string | T[]): (T | TextContent)[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text of a message, without its thinking, calls and images. */
export function textOf(content: string | Block[]): string {
  return blocksOf(content)
    .flatMap((block) => (block.type === "text" ? [block.text] : []))
    .join("\n");
}

/** Like `slice`, but drops half a surrogate pair at either end, which providers refuse. */
export function sliceText(text: string, start: number, end?: number): string {
  return text.slice(start, end).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
}

export function oneLine(text: string, length: number): string {
  const line = text.replace(/\s+/g, " ").trim();
  return line.length > length ? `${sliceText(line, 0, length)}…` : line;
}

const LISTED_FILES = 20;

export function listFiles(paths: string[], most = LISTED_FILES): string {
  const files = [...new Set(paths)];
  const rest = files.length - most;
  // Unquoted, a name with a line break could pass for a line of the footer.
  const names = files.slice(0, most).map((file) => (/\p{Cc}/u.test(file) ? JSON.stringify(file) : file));
  return `${names.join(", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}
