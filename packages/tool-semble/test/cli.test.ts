import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readHits } from "../src/engines/cli.ts";
import { describeFailure } from "../src/engines/cli-process.ts";
import { formatHits, OUTPUT_CUT } from "../src/format.ts";
import { isWithin } from "../src/paths.ts";

test("a traceback is cut down to its cause", () => {
  const stderr = 'Traceback (most recent call last):\n  File "a.py", line 1\n    load()\nOSError: no model\nTry again.';
  expect(describeFailure(stderr)).toBe("semble failed: OSError: no model\nTry again.");
});

test("an install with the wrong tokenizers is told how to mend it", () => {
  const stderr = "AttributeError: 'tokenizers.Tokenizer' object has no attribute 'get_vocab'";
  expect(describeFailure(stderr)).toContain('pip install semble "tokenizers<1"');
});

test.each(["plain text", "null", '{"error":"Disk full"}'])("the answer %s is not taken for no match", (stdout) => {
  expect(() => readHits({ failed: false, stdout, stderr: "" }, "/")).toThrow(stdout);
});

test("a folder contains what is under it, whatever the names", () => {
  const paths = ["/a", "/a/..b", "/ab", "/"];
  expect(paths.filter((path) => isWithin("/a", path))).toEqual(["/a", "/a/..b"]);
});

test("output past pi's limit says that it was cut", () => {
  const hit = { file: join(tmpdir(), "a.js"), start: 1, end: 1, code: "x".repeat(100_000) };
  expect(formatHits([hit], tmpdir())).toContain(`a.js:1-1\n\n${OUTPUT_CUT}`);
});
