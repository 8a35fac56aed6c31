// Draws the report of /cost as plain text.

import { stripVTControlCharacters } from "node:util";
import { truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import type { PeriodReport, PeriodRow } from "../cost/history.ts";
import { type CostReport, type CostRow, DEAR_FACTOR, type Figures } from "../cost/report.ts";
import type { Miss } from "../store/format.ts";
import { listFiles } from "../text/content.ts";
import { count, dollars, plainLine, shortModelName } from "../text/terminal.ts";

const MAX_ROWS = 12;
/** With pi's editor and footer below it, a summary with this many rows in each section fits a terminal of 24. */
const SUMMARY_ROWS = 3;
const MAX_WIDTH = 120;
/** The columns after the bar: dollars, tokens, the hit rate and the mark. */
const FIGURES_WIDTH = 24;
const EIGHTHS = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
const MISS_FIGURES_WIDTH = 16;
const CAUSES: Record<Miss["cause"], string> = {
  model: "the model changed",
  expired: "the cache expired",
  tools: "the tools changed",
  system: "the system prompt changed",
  thinking: "the thinking level changed",
  compaction: "history was edited (compaction)",
  masking: "history was edited (masking)",
  history: "history was edited",
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;
const percent = ({ cacheHitRate }: Figures): string => `${Math.round(100 * cacheHitRate)}%`;

const nameSession = (id: string): string => (id === "trunk" ? "main session" : id);

function fit(text: string, width: number): string {
  const cut = stripVTControlCharacters(truncateToWidth(text, width, "…"));
  return cut + " ".repeat(Math.max(0, width - visibleWidth(cut)));
}

function bar(share: number, width: number): string {
  const eighths = Math.ceil(8 * width * share);
  return ("█".repeat(Math.max(0, Math.floor(eighths / 8))) + (EIGHTHS[eighths % 8] ?? "")).padEnd(width);
}

function drawSection(title: string, rows: CostRow[], width: number, limit = MAX_ROWS): string[] {
  const barWidth = Math.max(4, Math.floor((width - FIGURES_WIDTH) / 3));
  const nameWidth = Math.max(8, width - FIGURES_WIDTH - barWidth - 1);
  // Models with no prices still have tokens to compare.
  const measure = rows.some(({ cost }) => cost > 0) ? "cost" : "tokens";
  const ranked = rows.toSorted((a, b) => b[measure] - a[measure]);
  // "1 more" would take as much room as the row that it hides.
  const cut = rows.length > limit + 1 ? limit : rows.length;
  const [shown, rest] = [new Set(ranked.slice(0, cut)), ranked.slice(cut)];
  const line = (name: string, drawn: string, cost: string, tokens = "", hits = ""): string =>
    `${fit(name, nameWidth)} ${drawn.padEnd(barWidth)}${cost.padStart(9)}${tokens.padStart(7)}${hits.padStart(6)}`;
  const draw = (row: CostRow): string => {
    const drawn = bar(row[measure] / (ranked[0]?.[measure] || 1), barWidth);
    const figures = [dollars(row.cost), compact(row.tokens), percent(row)] as const;
    return line(` ${nameSession(row.id)} ${row.label}`.trimEnd(), drawn, ...figures) + (row.dear ? " !" : "");
  };
  const restCost = dollars(rest.reduce((sum, { cost }) => sum + cost, 0));
  return [
    line(title, "", "cost", "tokens", "cache"),
    ...rows.filter((row) => shown.has(row)).map(draw),
    ...(rest.length > 0 ? [line(` ${rest.length} more`, "", restCost).trimEnd()] : []),
  ];
}

/** An extension can cause a miss at every step, so all but the dearest are summed by cause. */
function drawMisses(misses: Miss[], width: number): string[] {
  if (misses.length === 0) return [];
  const line = (name: string, cost: string, tokens: string): string =>
    fit(name, Math.max(8, width - MISS_FIGURES_WIDTH)) + cost.padStart(9) + tokens.padStart(7);
  const draw = (name: string, group: Miss[]): string => {
    const sum = (key: "cost" | "tokens"): number => group.reduce((total, miss) => total + miss[key], 0);
    return line(` ${name}`, dollars(sum("cost")), compact(sum("tokens")));
  };
  const shown = new Set(misses.toSorted((a, b) => b.cost - a.cost || b.tokens - a.tokens).slice(0, MAX_ROWS));
  const timeOf = ({ at }: Miss): string => new Date(at).toTimeString().slice(0, 5);
  return [
    "",
    line("Cache misses", "extra", "tokens"),
    ...misses.flatMap((miss) =>
      shown.has(miss) ? draw(`${timeOf(miss)} ${nameSession(miss.session)}: ${CAUSES[miss.cause]}`, [miss]) : [],
    ),
    ...Object.entries(CAUSES).flatMap(([cause, words]) => {
      const rest = misses.filter((miss) => miss.cause === cause && !shown.has(miss));
      return rest.length > 0 ? draw(`${rest.length} more: ${words}`, rest) : [];
    }),
  ];
}

/** Each tier's share of first-time passes, and the latest tasks that took more than one try. */
function drawChecks({ tiers, checks }: CostReport, width: number): string[] {
  const shares = tiers.map(
    ({ id, tasks, firstTimePasses, share }) =>
      ` ${plainLine(id)}: ${firstTimePasses} of ${count(tasks, "task")} (${Math.round(100 * share)}%)`,
  );
  const retried = checks.filter(({ tries }) => tries.length > 1);
  const ladders = retried.slice(-MAX_ROWS).map(({ tries }) => {
    const marks = tries.map(({ worker, model, hasPassed }, at) => {
      const isSame = tries[at - 1]?.worker === worker && tries[at - 1]?.model === model;
      const name = `${at > 0 ? "→ " : ""}${worker} ${shortModelName(model)} `;
      return `${isSame ? "" : name}${hasPassed ? "✓" : "✗"}`;
    });
    return ` ${marks.join(" ")}`;
  });
  return [
    ...(shares.length > 0 ? ["", "Passed the check the first time", ...shares] : []),
    ...(ladders.length > 0 ? ["", "Tried again after a failed check"] : []),
    ...(retried.length > MAX_ROWS ? [` ${retried.length - MAX_ROWS} earlier`] : []),
    ...ladders.flatMap((ladder) => wrapTextWithAnsi(ladder, width)),
  ];
}

function notesOf({ prompts, steps, workers, models, unrecordedSummaries }: CostReport): string[] {
  const notional = models.flatMap(({ id, notional }) => (notional ? id : [])).join(", ");
  const isDear = [...prompts, ...steps, ...workers].some(({ dear }) => dear);
  return [
    isDear && `! Unusually dear: over ${DEAR_FACTOR} times the section's median.`,
    notional &&
      `Notional: list prices for ${notional}, which your plan covers within its limits. What ran on an API key was charged.`,
    unrecordedSummaries > 0 && `Missing: no cost was stored for ${unrecordedSummaries} of the session's summaries.`,
  ].flatMap((note) => note || []);
}

/** An amount rounded as `dollars` prints it, so that the sums on the screen add up. */
const rounded = (amount: number): number => Number(dollars(amount).slice(1));

const describeSaving = (saved: number): string =>
  `${dollars(Math.abs(saved))} ${rounded(saved) < 0 ? "lost" : "saved"}`;

function describeGain(ours: number, plain: number): string {
  const share = plain > 0 ? ` (${Math.round((100 * Math.abs(plain - ours)) / plain)}%)` : "";
  return describeSaving(rounded(plain) - rounded(ours)) + share;
}

function drawPlain({ plain, total }: CostReport): string[] {
  if (!plain || plain.cost === 0) return [];
  return [
    `plain pi: about ${dollars(plain.cost)}, so ${describeGain(total.cost, plain.cost)}`,
    ` ${describeSaving(plain.routing)} by routing to other models`,
    ` ${describeSaving(plain.context)} by splitting and shortening the context`,
    ` ${dollars(plain.toll)} lost on requests that only delegate`,
  ];
}

const NOTHING_SPENT = "Nothing has been spent in this session.";
const isEmpty = ({ total, unrecordedSummaries }: CostReport): boolean =>
  total.requests === 0 && unrecordedSummaries === 0;
const hasWorkers = ({ workers }: CostReport): boolean => workers.some(({ id }) => id !== "trunk");
const describeTotal = ({ total }: CostReport): string =>
  `${dollars(total.cost)}${total.notional ? " (notional)" : ""} for ${compact(total.tokens)} tokens in ${count(total.requests, "request")}`;

/** The dearest prompts and workers. The total comes after them, since a terminal shows the end of what is printed. */
export function drawSummary(report: CostReport, columns: number): string {
  if (isEmpty(report)) return NOTHING_SPENT;
  const { total, prompts, workers, models, misses, unrecordedSummaries } = report;
  const width = Math.min(columns, MAX_WIDTH);
  const sections = [
    ...drawSection("By prompt", prompts, width, SUMMARY_ROWS),
    ...(hasWorkers(report)
      ? drawSection("By worker", workers, width, SUMMARY_ROWS)
      : drawSection("By model", models, width, SUMMARY_ROWS)),
  ];
  const missCost = misses.reduce((sum, { cost }) => sum + cost, 0);
  const missed = misses.length > 0 ? `; misses cost ${dollars(missCost)} extra` : "";
  const caveats = [
    !total.notional && models.some(({ notional }) => notional) && "Partly notional.",
    unrecordedSummaries > 0 && `No cost was stored for ${unrecordedSummaries} of the session's summaries.`,
  ].filter(Boolean);
  return [
    ...sections,
    "",
    `Total: ${describeTotal(report)}`,
    ...(caveats.length > 0 ? [caveats.join(" ")] : []),
    `Cache hit rate ${percent(total)}${missed}`,
    ...drawPlain(report).slice(0, 1),
    `${sections.some((line) => line.endsWith(" !")) ? "! marks an unusually high cost. " : ""}/cost details shows more.`,
  ].join("\n");
}

/** Every section. It may be longer than the screen, so it ends with the total and the comparison with plain pi. */
export function drawReport(report: CostReport, columns: number): string {
  if (isEmpty(report)) return NOTHING_SPENT;
  const { total } = report;
  const sections: [title: string, rows: CostRow[], isWorthShowing: boolean][] = [
    ["By prompt", report.prompts, true],
    ["By plan step", report.steps, report.steps.some(({ id }) => id !== "-")],
    ["By worker", report.workers, hasWorkers(report)],
    ["By model", report.models, true],
    ["By kind", report.kinds, report.kinds.length > 1],
  ];
  const width = Math.min(columns, MAX_WIDTH);
  const notes = notesOf(report);
  return [
    describeTotal(report),
    `Input ${compact(total.input)}, output ${compact(total.output)}`,
    `Cache read ${compact(total.cacheRead)}, written ${compact(total.cacheWrite)}, hit rate ${percent(total)}`,
    ...sections.flatMap(([title, rows, isWorthShowing]) =>
      isWorthShowing ? ["", ...drawSection(title, rows, width)] : [],
    ),
    ...drawChecks(report, width),
    ...drawMisses(report.misses, width),
    ...(notes.length > 0 ? ["", ...notes] : []),
    "",
    `Total: ${describeTotal(report)}`,
    ...drawPlain(report),
  ].join("\n");
}

const PERIOD_NAMES = { today: "Today", week: "The last 7 days", month: "The last 30 days", all: "All time" };
const MAX_DAYS = 31;

export function drawPeriod(
  { period, total, ours, plain, days, projects, unreadable }: PeriodReport,
  columns: number,
  isDetailed: boolean,
): string {
  const [dayLimit, projectLimit] = isDetailed ? [MAX_DAYS, MAX_ROWS] : [SUMMARY_ROWS, SUMMARY_ROWS];
  const isCut = !isDetailed && (days.length > dayLimit || projects.length > projectLimit);
  const width = Math.min(columns, MAX_WIDTH);
  const barWidth = Math.max(4, Math.floor(width / 3));
  const nameWidth = Math.max(10, width - barWidth - 11);
  function chart(title: string, shown: PeriodRow[], all: PeriodRow[]): string[] {
    const top = Math.max(...shown.map(({ cost }) => cost));
    const rest = all.filter((row) => !shown.includes(row));
    // Projects' paths often begin alike, so a long one loses its start.
    const line = (name: string, drawn: string, cost: number): string =>
      ` ${fit(plainLine(name.length > nameWidth ? `…${name.slice(1 - nameWidth)}` : name), nameWidth)} ${drawn.padEnd(barWidth)}${dollars(cost).padStart(9)}`;
    return [
      title,
      ...shown.map(({ id, cost }) => line(id, bar(cost / (top || 1), barWidth), cost)),
      ...(rest.length > 0
        ? [
            line(
              `${rest.length} more`,
              "",
              rest.reduce((sum, { cost }) => sum + cost, 0),
            ),
          ]
        : []),
    ];
  }
  return [
    ...(total.sessions > 0
      ? [
          ...chart("By day", days.slice(-dayLimit), days),
          ...chart("By project", projects.slice(0, projectLimit), projects),
          "",
        ]
      : []),
    `${PERIOD_NAMES[period]}: ${dollars(total.cost)} in ${count(total.sessions, "session")}`,
    ...(ours.sessions > 0
      ? [
          `${ours.sessions} with workers: ${dollars(ours.cost)}; plain pi: about ${dollars(ours.plainCost)}, so ${describeGain(ours.cost, ours.plainCost)}`,
        ]
      : []),
    ...(plain.sessions > 0
      ? [
          `${plain.sessions} without: ${dollars(plain.cost)}; with workers: about ${dollars(plain.ourCost)}, so ${describeGain(plain.ourCost, plain.cost)}`,
        ]
      : []),
    ...(unreadable.length > 0
      ? [
          plainLine(
            `Left out, as they cannot be read: ${isDetailed ? listFiles(unreadable) : count(unreadable.length, "file")}`,
          ),
        ]
      : []),
    ...(isCut || (!isDetailed && unreadable.length > 0) ? [`/cost ${period} details shows more.`] : []),
  ].join("\n");
}
