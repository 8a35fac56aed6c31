// The screen of `/orchestrator tools`: a table of tools to search, with a column for each holder.
import { stripVTControlCharacters } from "node:util";
import type { ExtensionAPI, ExtensionContext, Theme } from "@mariozechner/pi-coding-agent";
import { Input, type KeyId, matchesKey, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import {
  type Grant,
  HOLDER_NAMES,
  HOLDERS,
  type Holder,
  NEVER_FOR_READERS,
  type Services,
} from "../../session-subagent/src/contract.ts";

const ROWS = 10;
const DETAIL_LINES = 3;
const CELL_WIDTH = 7;
const MIN_NAME_WIDTH = 12;
const MAX_TEXT_LENGTH = 1000;
const HINT = "Type to search · ←→ who · Enter change · Esc finish";

interface Tool {
  name: string;
  /** The name and the description, safe to print. */
  label: string;
  description: string;
  holders: Set<Holder>;
}

interface View {
  tools: Tool[];
  /** Those that the search matches. */
  found: Tool[];
  search: Input;
  row: number;
  column: number;
}

/** An MCP server may have written the text, so escape codes in it must not reach the terminal. */
const clean = (text: string): string =>
  stripVTControlCharacters(text.slice(0, MAX_TEXT_LENGTH)).replace(/[\s\p{Cc}]+/gu, " ");

const isBarred = ({ name }: Tool, holder: Holder): boolean => holder === "read" && NEVER_FOR_READERS.includes(name);

/** Shortens a name in the middle: an MCP tool's name starts with its server, and its end tells the tools apart. */
function fitName(name: string, width: number): string {
  const head = Math.floor(width * 0.4);
  const short = name.length > width ? `${name.slice(0, head)}…${name.slice(head + 1 - width)}` : name;
  return truncateToWidth(short, width, "…", true);
}

/** Every word must occur. Matches in the name come first. */
function findTools(tools: Tool[], query: string): Tool[] {
  const words = query.toLowerCase().split(/\s+/);
  const hasAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word));
  const described = tools.filter(({ label, description }) => hasAll(`${label} ${description}`));
  return [...new Set([...tools.filter(({ label }) => hasAll(label)), ...described])];
}

function drawRow(tool: Tool, nameWidth: number, column: number | undefined, theme: Theme): string {
  const cells = HOLDERS.map((holder, index) => {
    const mark = isBarred(tool, holder) ? "never" : tool.holders.has(holder) ? "yes" : "·";
    if (index === column) return theme.fg("accent", `[${mark}]`.padEnd(CELL_WIDTH));
    return theme.fg(mark === "yes" ? "success" : "dim", ` ${mark}`.padEnd(CELL_WIDTH));
  });
  const name = fitName(tool.label, nameWidth);
  return `${column === undefined ? `  ${name}` : theme.fg("accent", `→ ${name}`)} ${cells.join("")}`;
}

/** Always draws the same number of lines, so that the screen does not jump while the user searches. */
function draw({ tools, found, search, row, column }: View, width: number, theme: Theme): string[] {
  const room = width - 3 - HOLDERS.length * CELL_WIDTH;
  const nameWidth = Math.max(MIN_NAME_WIDTH, Math.min(room, Math.max(...tools.map((one) => visibleWidth(one.label)))));
  const top = Math.max(0, Math.min(row - ROWS / 2, found.length - ROWS));
  const rows = found
    .slice(top, top + ROWS)
    .map((tool, index) => drawRow(tool, nameWidth, top + index === row ? column : undefined, theme));
  const chosen = found[row];
  const about = chosen ? [chosen.label, chosen.description] : ["No tool matches."];
  const details = about.flatMap((text) => wrapTextWithAnsi(text, Math.max(MIN_NAME_WIDTH, width - 4)));
  if (details.length > DETAIL_LINES) details[DETAIL_LINES - 1] += "…";
  const fill = (lines: string[], length: number): string[] => Array.from({ length }, (_, index) => lines[index] ?? "");
  const title = chosen ? `Tools ${row + 1}/${found.length}` : "Tools";
  const border = theme.fg("border", "─".repeat(width));
  return [
    border,
    ...search.render(width),
    theme.bold(
      `  ${title.padEnd(nameWidth)}  ${HOLDERS.map((holder) => HOLDER_NAMES[holder].padEnd(CELL_WIDTH)).join("")}`.trimEnd(),
    ),
    ...fill(rows, ROWS),
    "",
    ...fill(details, DETAIL_LINES).map((line) => theme.fg("muted", `  ${line}`)),
    theme.fg("dim", `  ${HINT}`),
    border,
  ].map((line) => truncateToWidth(line, width, "…"));
}

function press(view: View, data: string): void {
  const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
  const { found, row, column, search } = view;
  const [tool, holder] = [found[row], HOLDERS[column]];
  const clamp = (index: number, length: number): number => Math.max(0, Math.min(index, length - 1));
  if (is("up", "down")) view.row = clamp(row + (is("up") ? -1 : 1), found.length);
  else if (is("pageUp", "pageDown")) view.row = clamp(row + (is("pageUp") ? -ROWS : ROWS), found.length);
  else if (is("left", "right")) view.column = clamp(column + (is("left") ? -1 : 1), HOLDERS.length);
  else if (!is("enter")) {
    const query = search.getValue();
    search.handleInput(data);
    if (search.getValue() !== query) Object.assign(view, { found: findTools(view.tools, search.getValue()), row: 0 });
  } else if (tool && holder && !isBarred(tool, holder)) {
    tool.holders[tool.holders.has(holder) ? "delete" : "add"](holder);
  }
}

/** What the user changed, or undefined in a mode that cannot show the picker. */
export async function pickTools(
  pi: ExtensionAPI,
  services: Services,
  ctx: ExtensionContext,
): Promise<Grant[] | undefined> {
  const held = new Map(HOLDERS.map((holder) => [holder, services.toolsOf(holder, ctx)]));
  const had = (holder: Holder, name: string): boolean => held.get(holder)?.includes(name) ?? false;
  const descriptions = new Map(pi.getAllTools().map(({ name, description }) => [name, description]));
  const tools = services
    .toolsOf("full", ctx)
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => ({
      name,
      label: clean(name),
      description: clean(descriptions.get(name) ?? ""),
      holders: new Set(HOLDERS.filter((holder) => had(holder, name))),
    }));

  const wasShown = await ctx.ui.custom<boolean>((tui, theme, _keys, done) => {
    const view: View = { tools, found: tools, search: new Input(), row: 0, column: HOLDERS.indexOf("write") };
    // This also puts an input method's window at the cursor.
    view.search.focused = true;
    return {
      render: (width) => draw(view, width, theme),
      handleInput(data) {
        if (matchesKey(data, "escape") || matchesKey(data, "ctrl+c")) return done(true);
        press(view, data);
        tui.requestRender();
      },
      invalidate() {},
    };
  });
  if (!wasShown) return undefined;
  return tools.flatMap(({ name, holders }) =>
    HOLDERS.flatMap((holder) =>
      holders.has(holder) === had(holder, name) ? [] : { holder, name, isGiven: holders.has(holder) },
    ),
  );
}
