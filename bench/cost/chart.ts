// The chart of docs/cost.md: each workload's bill as a share of plain pi's.
import { PEERS } from "./peers.ts";
import { compare, type Result } from "./report.ts";

const ROWS = ["plain", ...PEERS.map(({ name }) => name), "ours"];
const COLOURS = ["#b8bec6", "#e8b866", "#c48ad1", "#1f77b4"];
const [WIDTH, LEFT, TOP] = [760, 130, 64];
/** In pixels: a bar's height, the gap between workloads, and the length of the longest bar. */
const [BAR, GAP, LONGEST] = [14, 14, 520];

const text = (x: number, y: number, words: string, extra = ""): string =>
  `<text x="${Math.round(x)}" y="${y}"${extra}>${words}</text>`;
const box = (x: number, y: number, width: number, row: string): string =>
  `<rect x="${x}" y="${y}" width="${Math.round(width)}" height="${BAR - 2}" fill="${COLOURS[ROWS.indexOf(row)]}"/>`;

export function drawChart(results: Result[]): string {
  const lines = compare(results);
  const rows = ROWS.filter((name) => lines.some(({ row }) => row === name));
  const plain = lines.filter(({ row }) => row === "plain").sort((a, b) => a.dollars - b.dollars);
  const highest = Math.max(...lines.filter(({ row }) => rows.includes(row)).map(({ dollarRatio }) => dollarRatio));
  const groupHeight = rows.length * BAR + GAP;
  const height = TOP + plain.length * groupHeight;

  const legend = rows.flatMap((row, index) => {
    const x = rows.slice(0, index).reduce((left, name) => left + 40 + 7 * name.length, LEFT);
    return [box(x, 36, BAR, row), text(x + BAR + 4, 46, row)];
  });
  const groups = plain.flatMap(({ workload }, group) => {
    const top = TOP + group * groupHeight;
    const bars = rows.flatMap((row, index) => {
      const { dollars, dollarRatio } = lines.find((line) => line.row === row && line.workload === workload);
      const [y, length] = [top + index * BAR, (dollarRatio / highest) * LONGEST];
      const label = `$${dollars.toFixed(2)}${row === "plain" ? "" : ` (${dollarRatio.toFixed(2)})`}`;
      return [box(LEFT, y, length, row), text(LEFT + length + 6, y + 10, label)];
    });
    return [text(LEFT - 10, top + (rows.length * BAR) / 2 + 3, workload, ' text-anchor="end"'), ...bars];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" font-family="sans-serif" font-size="12">`,
    "<title>The bill of each replayed session, against plain pi's</title>",
    `<rect width="${WIDTH}" height="${height}" fill="#fff"/>`,
    text(LEFT, 22, "The bill of each replayed session, against plain pi's", ' font-size="15" font-weight="bold"'),
    ...legend,
    ...groups,
    "</svg>\n",
  ].join("\n");
}
