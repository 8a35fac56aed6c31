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

/**
 * About `length` characters from each end of a text. No word is cut in two, since a hook of the user's that hides secrets
 * would not recognise half of one.
 */
export function endsOf(text: string, length: number): [start: string, end: string] {
  return [
    sliceText(text, 0, length).replace(/(?<=\s)\S{1,200}$/, ""),
    sliceText(text, text.length - length).replace(/^\S{1,200}(?=\s)/, ""),
  ];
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
