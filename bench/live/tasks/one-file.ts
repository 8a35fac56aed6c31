// Tasks whose prompt names the one file to change.
import { type Exercise, file } from "./task.ts";

export const ONE_FILE: Exercise[] = [
  {
    name: "new-file",
    prompt:
      "Create src/clamp.js, an ES module that exports the function clamp(value, low, high). It returns the number between low and high that is nearest to value.",
    files: {
      "README.md": file`
        Small number helpers, one to a file in src/.
      `,
    },
    solution: {
      "src/clamp.js": file`
        export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
      `,
    },
    test: file`
      import { clamp } from "./src/clamp.js";
      assert.deepEqual([clamp(5, 1, 9), clamp(-3, 1, 9), clamp(12, 1, 9), clamp(0.5, 0, 1)], [5, 1, 9, 0.5]);
    `,
  },
  {
    name: "off-by-one",
    prompt: "sumTo(4) in src/sum.js returns 6. It should return 10, the sum of 1 to 4. Fix it.",
    files: {
      "src/sum.js": file`
        export function sumTo(n) {
          let total = 0;
          for (let i = 1; i < n; i++) total += i;
          return total;
        }
      `,
    },
    solution: {
      "src/sum.js": file`
        export const sumTo = (n) => (n * (n + 1)) / 2;
      `,
    },
    test: file`
      import { sumTo } from "./src/sum.js";
      assert.deepEqual([0, 1, 4, 100].map((n) => sumTo(n)), [0, 1, 10, 5050]);
    `,
  },
  {
    name: "edit-json",
    prompt: "In config.json, change the server's port to 8080. Leave everything else as it is.",
    files: {
      "config.json": file`
        {
          "database": { "name": "shop", "port": 5432 },
          "server": { "port": 3000, "workers": 2 }
        }
      `,
    },
    solution: {
      "config.json": file`
        { "database": { "name": "shop", "port": 5432 }, "server": { "port": 8080, "workers": 2 } }
      `,
    },
    test: file`
      import { readFileSync } from "node:fs";
      const expected = { database: { name: "shop", port: 5432 }, server: { port: 8080, workers: 2 } };
      assert.deepEqual(JSON.parse(readFileSync("config.json", "utf8")), expected);
    `,
  },
  {
    name: "validate",
    prompt:
      "Make withdraw in src/account.js throw a RangeError if the amount is not above zero, or is more than the balance. The account must then stay unchanged.",
    files: {
      "src/account.js": file`
        export function withdraw(account, amount) {
          account.balance -= amount;
          return account.balance;
        }
      `,
    },
    solution: {
      "src/account.js": file`
        export function withdraw(account, amount) {
          if (!(amount > 0) || amount > account.balance) throw new RangeError("Bad amount");
          return (account.balance -= amount);
        }
      `,
    },
    test: file`
      import { withdraw } from "./src/account.js";
      const account = { balance: 10 };
      for (const amount of [0, -1, 11]) assert.throws(() => withdraw(account, amount), RangeError);
      assert.deepEqual([withdraw(account, 4), withdraw(account, 6), account.balance], [6, 0, 0]);
    `,
  },
  {
    name: "async-bug",
    prompt:
      "loadAll in src/load.js resolves to an empty array. It should resolve to the results in the order of ids, and reject if any load fails. Fix it.",
    files: {
      "src/load.js": file`
        export async function loadAll(ids, load) {
          const results = [];
          ids.forEach(async (id) => results.push(await load(id)));
          return results;
        }
      `,
    },
    solution: {
      "src/load.js": file`
        export const loadAll = (ids, load) => Promise.all(ids.map((id) => load(id)));
      `,
    },
    test: file`
      import { setTimeout as after } from "node:timers/promises";
      import { loadAll } from "./src/load.js";
      assert.deepEqual(await loadAll([30, 1, 15], (id) => after(id, id * 2)), [60, 2, 30]);
      await assert.rejects(loadAll([1], () => Promise.reject(new Error("gone"))));
    `,
  },
  {
    name: "parser",
    prompt:
      'parseLine in src/csv.js must handle quoted fields. Inside double quotes, a comma is text and "" stands for one quote.',
    files: {
      "src/csv.js": file`
        export const parseLine = (line) => line.split(",");
      `,
    },
    solution: {
      "src/csv.js": file`
        export function parseLine(line) {
          const fields = [...(line + ",").matchAll(/(?:"((?:[^"]|"")*)"|([^,]*)),/g)];
          return fields.map(([, quoted, bare]) => bare ?? quoted.replaceAll('""', '"'));
        }
      `,
    },
    test: file`
      import { parseLine } from "./src/csv.js";
      assert.deepEqual(parseLine("a,,b,"), ["a", "", "b", ""]);
      assert.deepEqual(parseLine('"a,b","say ""hi""","",c'), ["a,b", 'say "hi"', "", "c"]);
    `,
  },
];
