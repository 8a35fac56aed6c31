// Tasks that take more than one file to understand or to do.
import { type Exercise, file } from "./task.ts";

export const ACROSS_FILES: Exercise[] = [
  {
    name: "rename",
    prompt: "Rename the function fmt to formatPrice, everywhere in src/. Keep no alias.",
    files: {
      "src/money.js": file`
        export const fmt = (cents) => (cents / 100).toFixed(2);
      `,
      "src/receipt.js": file`
        import { fmt } from "./money.js";
        export const line = (item) => item.name + " " + fmt(item.cents);
      `,
      "src/index.js": file`
        export { fmt } from "./money.js";
        export { line } from "./receipt.js";
      `,
    },
    solution: {
      "src/money.js": file`
        export const formatPrice = (cents) => (cents / 100).toFixed(2);
      `,
      "src/receipt.js": file`
        import { formatPrice } from "./money.js";
        export const line = (item) => item.name + " " + formatPrice(item.cents);
      `,
      "src/index.js": file`
        export { formatPrice } from "./money.js";
        export { line } from "./receipt.js";
      `,
    },
    test: file`
      import * as index from "./src/index.js";
      import * as money from "./src/money.js";
      assert.deepEqual([Object.keys(index), Object.keys(money)], [["formatPrice", "line"], ["formatPrice"]]);
      assert.equal(index.line({ name: "Tea", cents: 250 }), "Tea 2.50");
    `,
  },
  {
    name: "find-the-bug",
    prompt: "Users are logged out after 30 seconds instead of 30 minutes. Find the cause and fix it.",
    files: {
      "src/settings.js": file`
        export const settings = { sessionMinutes: 30, retrySeconds: 30 };
      `,
      "src/time/units.js": file`
        export const seconds = (count) => count * 1000;
        export const minutes = (count) => count * 1000;
      `,
      "src/auth/session.js": file`
        import { settings } from "../settings.js";
        import { minutes } from "../time/units.js";
        export const isExpired = (startMs, nowMs) => nowMs - startMs > minutes(settings.sessionMinutes);
      `,
      "src/net/retry.js": file`
        import { settings } from "../settings.js";
        import { seconds } from "../time/units.js";
        export const retryDelay = () => seconds(settings.retrySeconds);
      `,
    },
    solution: {
      "src/time/units.js": file`
        export const seconds = (count) => count * 1000;
        export const minutes = (count) => seconds(count * 60);
      `,
    },
    test: file`
      import { isExpired } from "./src/auth/session.js";
      import { retryDelay } from "./src/net/retry.js";
      import { minutes } from "./src/time/units.js";
      assert.deepEqual([isExpired(0, 1_799_000), isExpired(0, 1_801_000)], [false, true]);
      assert.deepEqual([minutes(2), retryDelay()], [120_000, 30_000]);
    `,
  },
  {
    name: "failing-test",
    prompt: "`node test.js` fails. Fix the code, not the test.",
    files: {
      "src/median.js": file`
        export function median(values) {
          const sorted = values.sort();
          return sorted[Math.floor(sorted.length / 2)];
        }
      `,
      "test.js": file`
        import assert from "node:assert/strict";
        import { median } from "./src/median.js";
        assert.equal(median([10, 9, 2]), 9);
        assert.equal(median([1, 2, 3, 4]), 2.5);
        assert.equal(median(Object.freeze([3, 1, 2])), 2);
      `,
    },
    solution: {
      "src/median.js": file`
        export function median(values) {
          const sorted = [...values].sort((a, b) => a - b);
          const middle = (sorted.length - 1) / 2;
          return (sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2;
        }
      `,
    },
    test: file`
      import { median } from "./src/median.js";
      const lists = [[100, 20, 3], [7], [40, 5, -2, 6]];
      assert.deepEqual(lists.map((list) => median(Object.freeze(list))), [20, 7, 5.5]);
    `,
  },
  {
    name: "cli-flag",
    prompt:
      "Give cli.js a flag --shout, which prints the greeting in capitals and may come before or after the name. Add it to README.md.",
    files: {
      "cli.js": file`
        const [name = "world"] = process.argv.slice(2);
        console.log("Hello, " + name);
      `,
      "README.md": file`
        Usage: node cli.js [name]
      `,
    },
    solution: {
      "cli.js": file`
        const args = process.argv.slice(2);
        const greeting = "Hello, " + (args.find((arg) => arg !== "--shout") ?? "world");
        console.log(args.includes("--shout") ? greeting.toUpperCase() : greeting);
      `,
      "README.md": file`
        Usage: node cli.js [--shout] [name]
      `,
    },
    test: file`
      import { execFileSync } from "node:child_process";
      import { readFileSync } from "node:fs";
      const run = (args) => String(execFileSync(process.execPath, ["cli.js", ...args])).trim();
      const outputs = [["you"], ["--shout", "you"], ["you", "--shout"], ["--shout"]].map(run);
      assert.deepEqual(outputs, ["Hello, you", "HELLO, YOU", "HELLO, YOU", "HELLO, WORLD"]);
      assert.match(readFileSync("README.md", "utf8"), /--shout/);
    `,
  },
  {
    name: "follow-pattern",
    prompt: "Add a step named reverse, which reverses the text, in the way that the other steps are added.",
    files: {
      "src/steps/trim.js": file`
        export default (text) => text.trim();
      `,
      "src/steps/upper.js": file`
        export default (text) => text.toUpperCase();
      `,
      "src/pipeline.js": file`
        import trim from "./steps/trim.js";
        import upper from "./steps/upper.js";
        const steps = { trim, upper };
        export const run = (names, text) => names.reduce((value, name) => steps[name](value), text);
      `,
    },
    solution: {
      "src/steps/reverse.js": file`
        export default (text) => [...text].reverse().join("");
      `,
      "src/pipeline.js": file`
        import reverse from "./steps/reverse.js";
        import trim from "./steps/trim.js";
        import upper from "./steps/upper.js";
        const steps = { reverse, trim, upper };
        export const run = (names, text) => names.reduce((value, name) => steps[name](value), text);
      `,
    },
    test: file`
      import { run } from "./src/pipeline.js";
      import reverse from "./src/steps/reverse.js";
      assert.deepEqual([reverse("abc"), run(["trim", "reverse", "upper"], " ab ")], ["cba", "BA"]);
    `,
  },
  {
    name: "from-spec",
    prompt: "Implement shippingCents in src/shipping.js as docs/shipping.md describes.",
    files: {
      "docs/shipping.md": file`
        Shipping costs 400 cents for up to 1,000 grams, and 150 more for each further 500 grams or part of them.
        Express doubles that. An order worth 5,000 cents or more ships free, unless it is express.
      `,
      "src/shipping.js": file`
        export function shippingCents({ grams, orderCents, express }) {}
      `,
    },
    solution: {
      "src/shipping.js": file`
        export function shippingCents({ grams, orderCents, express }) {
          const cents = 400 + 150 * Math.max(0, Math.ceil((grams - 1000) / 500));
          return express ? cents * 2 : orderCents >= 5000 ? 0 : cents;
        }
      `,
    },
    test: file`
      import { shippingCents } from "./src/shipping.js";
      const cost = (grams, orderCents = 100, express = false) => shippingCents({ grams, orderCents, express });
      assert.deepEqual([cost(1), cost(1000), cost(1001), cost(2000)], [400, 400, 550, 700]);
      assert.deepEqual([cost(1500, 5000), cost(1500, 5000, true)], [0, 1100]);
    `,
  },
];
