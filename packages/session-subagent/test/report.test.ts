import { expect, test } from "vitest";
import { findReport } from "../src/workers/report.ts";

const response = (text, stopReason) => ({ role: "assistant", content: [{ type: "text", text }], stopReason });
const reportOf = (besideCall, last) => findReport([response(besideCall, "toolUse"), response(last, "stop")]).text;
const REPORT = "## Conclusion\nIt leaks in pool.ts.\n## Risks\nA column is dropped.";

test.each([
  [
    REPORT,
    `I have finished, and saved my notes. ${"Let me know if there is anything else to look into. ".repeat(2)}`.trim(),
  ],
  [REPORT, "## Conclusion\nSee my report above."],
  ["It leaks in pool.ts, when the query throws.", "Done."],
  ["It leaks in pool.ts, when the query throws.", "As I said earlier."],
])("%j, beside a last call, outlasts %j", (besideCall, last) => {
  expect(reportOf(besideCall, last)).toBe(`${besideCall}\n\n${last}`);
});

test.each([
  ["Now I will run the tests.", "Done."],
  ["The crash is most likely a missing null check, so I will add one.", "No change needed: it already checks."],
  [REPORT, "## Conclusion\nIt is queue.ts after all."],
])("%j gives way to %j", (besideCall, last) => {
  expect(reportOf(besideCall, last)).toBe(last);
});
