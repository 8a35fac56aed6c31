import { stripVTControlCharacters } from "node:util";
import { SessionManager } from "@mariozechner/pi-coding-agent";
import { visibleWidth } from "@mariozechner/pi-tui";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ENTRY } from "../src/store/format.ts";
import { duration, plain } from "../src/text/terminal.ts";
import { paintPatch, rows } from "../src/ui/drawing.ts";
import { arrangeTree } from "../src/ui/tree.ts";
import { drawWidget } from "../src/ui/widget.ts";

const theme = { fg: (_color, text) => `\x1b[31m${text}\x1b[39m`, bold: (text) => text };
const nasty = fc.string({ unit: fc.constantFrom(..."a 中😀\n\r\t\x1b\x07\x9b\u202e[2J"), maxLength: 300, size: "max" });

test("control characters become visible, and lines stay", () => {
  expect(plain("a\x1b[2Jb\r\nc\rd\u202e\x9b")).toBe("a␛[2Jb\nc␍d\ufffd\ufffd");
  expect([0.4, 59.6, 125].map(duration)).toEqual(["0s", "1m00s", "2m05s"]);
});

test("the widget fits any width, and passes on no control character", () => {
  fc.assert(
    fc.property(nasty, fc.integer({ min: 1, max: 200 }), (text, width) => {
      const facts = { kind: "read", task: text, status: "running", model: text, step: text, seconds: 1, cost: 1 };
      const workers = Array.from({ length: 30 }, (_, n) => ({ worker: `w${n}`, ...facts }));
      const lines = rows(() => drawWidget(Array(50).fill({ text, status: "pending" }), workers, width, theme)).render(
        width,
      );
      expect(lines).toHaveLength(12);
      for (const line of lines) {
        expect(visibleWidth(line)).toBeLessThanOrEqual(width);
        expect(line.replaceAll(/\p{Cc}\[[\d;]+m/gu, "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
      }
    }),
    { seed: 7, numRuns: 50 },
  );
});

test("a patch loses its headers, but no changed line that looks like one", () => {
  const patch =
    "diff --git a/q.sql b/q.sql\nindex 1a..2b 100644\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n";
  expect(paintPatch(patch, theme).map(stripVTControlCharacters)).toEqual([
    "q.sql",
    "@@ -1 +1 @@",
    "--- old",
    "+++ new",
  ]);
});

test.each([
  [3, undefined, 1],
  [30, undefined, 31],
  [30, 7, 30],
])("with %i forks, and the user on branch %s, /tree has %i roots", (forks, visited, expected) => {
  const tree = SessionManager.inMemory();
  const branches = Array.from({ length: forks }, (_, n) => {
    const fork = tree.appendMessage({ role: "user", content: "Go.", timestamp: 0 });
    const task = tree.appendCustomMessageEntry(ENTRY.task, "", true, { version: 1, worker: `w${n + 1}`, task: "T" });
    tree.branch(fork);
    tree.appendCustomEntry(ENTRY.marker);
    tree.branch(fork);
    return task;
  });
  if (visited) tree.branch(branches[visited]);
  const stored = structuredClone(tree.getEntries());
  const roots = arrangeTree(tree.getTree(), tree.getBranch());
  const size = (nodes) => nodes.reduce((sum, { children }) => sum + 1 + size(children), 0);
  expect([roots.length, size(roots)]).toEqual([expected, 2 * forks]);
  expect(tree.getEntries()).toEqual(stored);
});
