import { relative, resolve } from "node:path";
import { expect, test } from "vitest";
import { CodeIndex } from "../src/engines/embedded/index/code-index.ts";

// Folders above the root must not count as signals.
const root = resolve("/examples/project");
const lookup = { topK: 5, root, accept: () => true };

function indexOf(files) {
  const index = new CodeIndex();
  for (const [name, text] of Object.entries(files)) index.set(resolve(root, name), text);
  return index;
}

const names = (hits) => hits.map((hit) => relative(root, hit.file).replaceAll("\\", "/"));
const find = (files, query) => names(indexOf(files).search({ ...lookup, query }));

test.each([
  ["http header", "parseHTTPHeader()"],
  ["readFile", "READ_FILE"],
  ["parsing entries", "parser(entry)"],
  ["用户登录", "// 验证用户登录状态"],
  ["锁", "// 先加锁再写"],
  ["größe", "// Größe"],
  ["for", "for (;;);"],
])("%s finds %s", (query, text) => {
  expect(find({ "a.js": "// 其他 other", "b.js": text }, query)).toEqual(["b.js"]);
});

test.each(["absent", "", "?!"])("%j matches nothing", (query) => {
  expect(find({ "a.js": "work()", "empty.js": "" }, query)).toEqual([]);
});

test.each([
  ["a definition", "loadUser", { "a.js": "loadUser(); loadUser();", "z.js": "function loadUser() {}" }],
  ["a file name", "cache", { "a.js": "cache()", "cache.js": "cache()" }],
  ["a folder", "cache", { "a/x.js": "cache()", "cache/x.js": "cache()" }],
  ["source, not a test", "cache", { "a.test.js": "cache()", "z.js": "cache()" }],
  ["source, not an example", "cache", { "examples/a.js": "cache()", "z.js": "cache()" }],
  ["a test that is asked for", "cache test", { "a.js": "cache()", "test/a.js": "cache(test)" }],
])("%s comes first", (_, query, files) => {
  expect(find(files, query)).toEqual(Object.keys(files).reverse());
});

test("hits spread across files", () => {
  expect(find({ "a.js": "cache();\n".repeat(300), "b.js": "cache();\n".repeat(20) }, "cache").slice(0, 2)).toEqual([
    "a.js",
    "b.js",
  ]);
});

test("a byte-order mark and CRLF give the same hits", () => {
  const text = "def total():\n    return 1\n\n".repeat(30);
  const hits = (saved) => indexOf({ "a.py": saved }).search({ ...lookup, query: "total" });
  expect(hits(text)).toHaveLength(3);
  expect(hits(`\uFEFF${text.replaceAll("\n", "\r\n")}`)).toEqual(hits(text));
});

test("a replaced, deleted or refused file leaves no trace", () => {
  const files = { "a.js": "cache(store)", "b.js": "cache(cache)" };
  const index = indexOf({ "gone.js": "cache", "b.js": "stale", "refused.js": "store" });
  for (const [name, text] of Object.entries(files)) index.set(resolve(root, name), text);
  index.delete(resolve(root, "gone.js"));
  const query = "stale cache store";
  const hits = index.search({ ...lookup, query, accept: (file) => !file.endsWith("refused.js") });
  expect(hits).toHaveLength(2);
  expect(hits).toEqual(indexOf(files).search({ ...lookup, query }));
});

test("related chunks leave out the one asked about", () => {
  const index = indexOf({
    "a.js": "retry(backoff, delay)",
    "b.js": "sleep(delay)",
    "c.js": "retry(backoff)",
    "d.js": "paint()",
  });
  expect(names(index.findRelated({ ...lookup, file: resolve(root, "a.js"), line: 1 }))).toEqual(["c.js", "b.js"]);
});
