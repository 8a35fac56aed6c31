// Writes docs/picture.svg: the demo's run in a real terminal, from the plan to its passing check. Needs tmux.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { visibleWidth } from "@mariozechner/pi-tui";
import { DAY, demoScript, PLAN } from "../demo/script.ts";
import { setStage, slowed } from "../demo/stage.ts";
import { ROOT } from "../test/support/hosts.ts";
import { hasTmux, openTerminal } from "../test/support/tmux.ts";
import { chosenHost } from "./host.ts";

const [COLUMNS, LINES] = [80, 200];
const [CELL, LINE, MARGIN] = [8.4, 18, 14];
const [INK, PAPER] = ["#d4d4d4", "#18181e"];

interface Style {
  ink?: string;
  paper?: string;
  isBold?: boolean;
}

/** Knows the codes that pi's themes use on a true-colour terminal. */
function restyle(before: Style, sequence: string): Style {
  let style = { ...before };
  const codes = sequence.split(";").map(Number);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const key = code < 40 ? "ink" : "paper";
    if (code === 0) style = {};
    else if (code === 1 || code === 22) style.isBold = code === 1;
    else if (code === 39 || code === 49) style[key] = undefined;
    else if (code === 38 || code === 48) {
      style[key] = codes.shift() === 2 ? `rgb(${codes.splice(0, 3)})` : void codes.shift();
    }
  }
  return style;
}

function toSvg(screen: string): string {
  const lines = screen
    .replace(/\p{Cc}\]8;.*?\p{Cc}\\/gu, "")
    .trimEnd()
    .split("\n");
  const px = (cells: number, offset = 0): string => (offset + cells * CELL).toFixed(1);
  const shapes: string[] = [];
  let style: Style = {};
  for (const [row, line] of lines.entries()) {
    const y = MARGIN + row * LINE;
    let column = 0;
    for (const [index, part] of line.split(/\p{Cc}\[([\d;]*)m/u).entries()) {
      if (index % 2 === 1) style = restyle(style, part);
      if (index % 2 === 1 || !part) continue;
      const [x, width] = [px(column, MARGIN), px(visibleWidth(part))];
      if (style.paper) shapes.push(`<rect x="${x}" y="${y}" width="${width}" height="${LINE}" fill="${style.paper}"/>`);
      // Each word has its own place, so that the columns hold in any font.
      for (const { 0: word, index: at } of part.matchAll(/\S+/g)) {
        const place = `x="${px(column + visibleWidth(part.slice(0, at)), MARGIN)}" y="${y + 13}"`;
        const look = `fill="${style.ink ?? INK}"${style.isBold ? ' font-weight="bold"' : ""}`;
        const text = word.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
        shapes.push(`<text ${place} textLength="${px(visibleWidth(word))}" ${look}>${text}</text>`);
      }
      column += visibleWidth(part);
    }
  }
  const size = `width="${px(COLUMNS, 2 * MARGIN)}" height="${lines.length * LINE + 2 * MARGIN}"`;
  const font = 'font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14"';
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" ${size} ${font} shape-rendering="crispEdges">`,
    "<title>A plan, two workers that carry it out side by side, and the check that passes after them</title>",
    `<rect ${size} fill="${PAPER}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}

if (!hasTmux) throw new Error("The picture is taken in tmux. Install it, and run this again.");
const pi = await setStage(chosenHost(), slowed(demoScript()), [ROOT], { theme: "dark" });
const terminal = openTerminal(pi, COLUMNS, LINES, DAY.slice(0, DAY.indexOf(PLAN) + 1));
try {
  await terminal.shows(/Carry it out/);
  terminal.press("Enter");
  await terminal.shows(/the check passes\.(?!.*Working)/s);
  const lines = terminal.screen("-e", "-N").split("\n");
  const start = lines.findIndex((line) => line.includes("Add coupon codes")) - 1;
  const end = lines.findIndex((line) => line.includes("the check passes.")) + 1;
  writeFileSync(join(ROOT, "docs/picture.svg"), toSvg(lines.slice(start, end).join("\n")));
} finally {
  terminal.close();
  pi.dispose();
}
