// How a search and its hits look in the terminal.
import {
  getLanguageFromPath,
  highlightCode,
  keyText,
  type Theme,
  type ToolDefinition,
} from "@mariozechner/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@mariozechner/pi-tui";

const FOLDED_HITS = 8;
/** What `formatHits` puts before each hit's code. */
const HEADING = /(?:^|\n\n)(\S.*):(\d+)-(\d+)\n/g;

interface ShownHit {
  place: string;
  path: string;
  code: string;
}

/** Replaces control characters with visible ones: ESC becomes ␛. */
function plain(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll("\t", "   ")
    .replace(/(?!\n)[\p{Cc}\p{Bidi_Control}]/gu, (c) =>
      c < " " ? String.fromCharCode(0x2400 + c.charCodeAt(0)) : "\ufffd",
    );
}

/** Read from the model's text, so that a session does not store the code twice. */
function readHits(text: string): ShownHit[] {
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: heading, 1: path = "", index }, i) => ({
    place: heading.trim(),
    path,
    code: text.slice(index + heading.length, headings[i + 1]?.index),
  }));
}

/**
 * pi ends a truncated line with a reset of all styles, which would remove the box's background from the rest of the
 * line.
 */
function clipped(lines: string[]): Component {
  let drawn: { width: number; lines: string[] } | undefined;
  return {
    render(width) {
      const clip = (line: string): string => truncateToWidth(line, width, "…").replaceAll("\x1b[0m", "\x1b[39;22m");
      if (drawn?.width !== width) drawn = { width, lines: lines.map(clip) };
      return drawn.lines;
    },
    invalidate() {},
  };
}

function drawWhole({ place, path, code }: ShownHit, theme: Theme): string {
  const lines = code.split("\n").map((line) => /^(\d+):(.*)/.exec(line) ?? line);
  const coloured = highlightCode(
    lines.map((line) => (typeof line === "string" ? "" : line[2])).join("\n"),
    getLanguageFromPath(path),
  );
  const drawn = lines.map((line, at) =>
    typeof line === "string" ? theme.fg("toolOutput", line) : `${theme.fg("dim", line[1] ?? "")} ${coloured[at]}`,
  );
  return [theme.fg("accent", place), ...drawn].join("\n");
}

export function lookOf(name: string): Pick<ToolDefinition, "renderCall" | "renderResult"> {
  return {
    renderCall(args, theme) {
      // While they stream, arguments may be missing or of any type.
      const { query, file_path: file, line, path } = Object(args);
      const oneLine = (value: unknown): string => plain(String(value).replace(/\s+/g, " "));
      const subject = theme.fg("accent", oneLine(query ?? [file, line].filter(Boolean).join(":")));
      const scope = path ? theme.fg("muted", ` in ${oneLine(path)}`) : "";
      return clipped([`${theme.bold(theme.fg("toolTitle", name))} ${subject}${scope}`]);
    },
    renderResult({ content }, { expanded }, theme, { isError }) {
      const text = plain(content.map((block) => (block.type === "text" ? block.text : "")).join("\n"));
      const hits = isError ? [] : readHits(text);
      if (hits.length === 0) return new Text(theme.fg(isError ? "error" : "toolOutput", text), 0, 0);
      if (expanded) return new Text(hits.map((hit) => drawWhole(hit, theme)).join("\n\n"), 0, 0);
      const all = hits.length > FOLDED_HITS ? `all ${hits.length} hits` : "the code";
      return clipped([
        ...hits
          .slice(0, FOLDED_HITS)
          .map(
            ({ place, code }) =>
              `${theme.fg("accent", place)} ${theme.fg("toolOutput", /^(?:\d+:|(?!\[))[ ]*((?!\d+:)\S.*)/m.exec(code)?.[1] ?? "")}`,
          ),
        theme.fg("dim", `${keyText("app.tools.expand")} for ${all}`),
      ]);
    },
  };
}
