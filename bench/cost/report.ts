// The tables, in Markdown.
import { FAMILIES } from "./families.ts";
import type { Tokens } from "./meter.ts";
import { PENALTIES } from "./model.ts";
import type { Charge } from "./replay.ts";
import { isRecorded } from "./workload.ts";

export interface Result {
  row: string;
  workload: string;
  /** The row that it is compared with. */
  baseline: string;
  charges: Charge[];
  /** What /cost said that plain pi would have cost. In plain pi's own row: that ours would. */
  estimate?: number;
}

const PARTS = Object.keys(FAMILIES.claude.rates) as (keyof Tokens)[];
const sum = <T>(items: T[], value: (item: T) => number): number =>
  items.reduce((total, item) => total + value(item), 0);
const sizeOf = ({ input, read, write }: Charge): number => input + read + write;
const geometricMean = (values: number[]): number => Math.exp(sum(values, Math.log) / values.length);
const percent = (share: number): string => `${(share * 100).toFixed(1)}%`;
const thousands = (tokens: number): string => `${Math.round(tokens / 1000).toLocaleString("en")}k`;

function dollarsOf(charges: Charge[], parts = PARTS): number {
  return sum(
    charges,
    (charge) => (sum(parts, (part) => charge[part] * FAMILIES[charge.family].rates[part]) * charge.price) / 1e6,
  );
}

export function totalsOf(charges: Charge[]) {
  return {
    dollars: dollarsOf(charges),
    tokens: sum(charges, (charge) => sizeOf(charge) + charge.output),
    hitRate: sum(charges, ({ read }) => read) / sum(charges, sizeOf),
    trunkPeak: Math.max(...charges.filter(({ session }) => session === "trunk").map(sizeOf)),
    requests: charges.length,
  };
}

/** Each result's totals, with its ratios to its baseline. */
export function compare(results: Result[]) {
  return results.map(({ row, workload, baseline, charges }) => {
    const totals = totalsOf(charges);
    const base = totalsOf(results.find((other) => other.row === baseline && other.workload === workload).charges);
    const ratios = {
      dollarRatio: totals.dollars / base.dollars,
      tokenRatio: totals.tokens / base.tokens,
      requestRatio: totals.requests / base.requests,
    };
    return { row, workload, baseline, ...totals, ...ratios };
  });
}

export function formatDetails(results: Result[]): string {
  const lines = compare(results).map((line) => [
    line.row,
    line.workload,
    line.dollars.toFixed(2),
    line.dollarRatio.toFixed(3),
    thousands(line.tokens),
    line.tokenRatio.toFixed(3),
    percent(line.hitRate),
    thousands(line.trunkPeak),
    String(line.requests),
    line.requestRatio.toFixed(3),
  ]);
  return table(
    ["Row", "Workload", "Dollars", "Ratio", "Tokens", "Ratio", "Cache hits", "Main session peak", "Requests", "Ratio"],
    lines,
  );
}

/** The means are of the recorded workloads. The worst case and the totals are of all. */
export function formatSummary(results: Result[]): string {
  const compared = compare(results);
  const totalOf = (row: string) =>
    totalsOf(results.filter((result) => result.row === row).flatMap(({ charges }) => charges));
  const lines = [...new Set(results.map(({ row }) => row))].map((row) => {
    const own = compared.filter((line) => line.row === row);
    const recorded = own.filter(({ workload }) => isRecorded(workload));
    const mean = (ratio: "dollarRatio" | "tokenRatio") =>
      recorded.length > 0 ? geometricMean(recorded.map((line) => line[ratio])).toFixed(3) : "";
    const worst = own.reduce((a, b) => (b.dollarRatio > a.dollarRatio ? b : a));
    const all = totalOf(row);
    return [
      row,
      worst.baseline,
      mean("dollarRatio"),
      row === worst.baseline ? "" : `${worst.workload} ${worst.dollarRatio.toFixed(3)}`,
      all.dollars.toFixed(2),
      String(all.requests),
      (all.requests / totalOf(worst.baseline).requests).toFixed(3),
      mean("tokenRatio"),
      percent(all.hitRate),
      thousands(all.trunkPeak),
    ];
  });
  const workloads = [...new Set(results.map(({ workload }) => workload))];
  const [ofRecorded, ofAll] = [`mean of ${workloads.filter(isRecorded).length} recorded`, `all ${workloads.length}`];
  const dollars = [`Dollars (${ofRecorded})`, `Worst (of ${ofAll})`, `Dollars (${ofAll})`];
  const requests = [`Requests (${ofAll})`, "Ratio"];
  return table(
    ["Row", "Against", ...dollars, ...requests, `Tokens (${ofRecorded})`, "Cache hits", "Main session peak"],
    lines,
  );
}

/** /cost's estimate of plain pi, as a share of plain pi's real bill. */
export function formatEstimates(results: Result[]): string {
  const lines = results.flatMap(({ row, workload, baseline, estimate }) => {
    const otherRow = row === baseline ? row.replace("plain", "ours") : baseline;
    const other = results.find((result) => result.row === otherRow && result.workload === workload);
    return estimate && other ? [[row, workload, (estimate / dollarsOf(other.charges)).toFixed(3)]] : [];
  });
  return table(["Row", "Workload", "Estimate of the other side, to its bill"], lines);
}

/** The models that a row's requests really went to. */
export function formatModels(row: string, results: Result[]): string {
  const charges = results.filter((result) => result.row === row).flatMap((result) => result.charges);
  const labelOf = ({ session, model, price }: Charge) => `${session} on ${model}, $${price} per million input tokens`;
  const lines = [...new Set(charges.map(labelOf))].sort().map((label) => {
    const own = charges.filter((charge) => labelOf(charge) === label);
    return [label, dollarsOf(own).toFixed(2), String(own.length)];
  });
  return table([`${row}: models`, "Dollars", "Requests"], lines);
}

/** Where one row's dollars went. The lines down to "all" add up; those below it are other cuts of the same dollars. */
export function formatProfile(row: string, results: Result[]): string {
  const own = results.filter((result) => result.row === row);
  const line = (label: string, cell: (charges: Charge[]) => string) => [
    label,
    ...own.map(({ charges }) => cell(charges)),
  ];
  const counted = (label: string, pick: (charge: Charge, earlier: Charge | undefined) => boolean) =>
    line(label, (charges) => {
      const previous = (at: number) =>
        charges.findLast(
          ({ session, kind }, other) => other < at && session === charges[at].session && kind !== "refresh",
        );
      const picked = charges.filter((charge, at) => pick(charge, previous(at)));
      return `${dollarsOf(picked).toFixed(3)} (${picked.length})`;
    });
  const isFirst = (charge: Charge, earlier?: Charge) =>
    !earlier || (charge.session === "worker" && earlier.prompt !== charge.prompt);
  const isStep = ({ session, kind }: Charge, name: string) => session === name && kind !== "refresh";
  const sessions = ["trunk", "worker"];
  const lines = [
    ...sessions.flatMap((name) =>
      PARTS.map((part) =>
        line(`${name} ${part}`, (charges) =>
          dollarsOf(
            charges.filter(({ session }) => session === name),
            [part],
          ).toFixed(3),
        ),
      ),
    ),
    counted("summaries", ({ session }) => session === "summary"),
    counted("all", () => true),
    ...sessions.flatMap((name) => [
      counted(`${name}: first requests`, (charge, earlier) => isStep(charge, name) && isFirst(charge, earlier)),
      counted(
        `${name}: cache misses`,
        (charge, earlier) =>
          isStep(charge, name) && !isFirst(charge, earlier) && charge.read < earlier.read + earlier.write,
      ),
      counted(`${name}: refreshes`, ({ session, kind }) => session === name && kind === "refresh"),
    ]),
    ...["spawn", "repeat", ...PENALTIES].map((name) => counted(`steps: ${name}`, ({ kind }) => kind === name)),
  ];
  return table([`${row}: dollars (requests)`, ...own.map(({ workload }) => workload)], lines);
}

export function table(head: string[], lines: string[][]): string {
  const widths = head.map((_, column) => Math.max(...[head, ...lines].map((cells) => cells[column].length)));
  const pad = (cell: string, column: number) => cell[column === 0 ? "padEnd" : "padStart"](widths[column]);
  const rule = widths.map((width) => "-".repeat(width));
  return [head, rule, ...lines].map((cells) => `| ${cells.map(pad).join(" | ")} |`).join("\n");
}
