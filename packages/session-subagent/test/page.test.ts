import { expect, test } from "vitest";
import { cutPage } from "../src/tools/git.ts";

test.each([
  ["many lines", Array.from({ length: 4500 }, (_, index) => `line ${index}`).join("\n")],
  ["a line longer than a page", `start\n${"😀é".repeat(30_000)}\nend`],
])("following the offsets gives back all of %s", (_name, output) => {
  const pages = [];
  for (let offset = 1; offset; ) {
    const [page, next] = cutPage(output, offset).split(/\n\[More follows: repeat with offset=(\d+)\.\]$/);
    pages.push(page);
    offset = Number(next);
  }
  expect(pages.length).toBeGreaterThan(2);
  expect(pages.join("\n").replaceAll("[line continues]\n", "")).toBe(output);
});

test("a bad offset is named", () => {
  expect(() => cutPage("a\nb\n", 3)).toThrow("past the last line, 2");
  expect(() => cutPage("a", -1)).toThrow("must be a line number");
});

test("a long line breaks between values, so that a hook sees each one whole", () => {
  const value = '"key": "abcdefghijklmnopqrstuvwxyz",';
  expect(cutPage(value.repeat(1000)).split(value)).toHaveLength(1001);
});
