import fc from "fast-check";
import { expect, test } from "vitest";
import { codeOf, cutIntoChunks } from "../src/engines/embedded/chunking/chunks.ts";
import { outline } from "../src/engines/embedded/chunking/outline.ts";
import { contentKindOf } from "../src/engines/embedded/languages.ts";

test.each([
  ["src/App.TSX", "code"],
  ["CMakeLists.txt", "code"],
  ["notes.txt", "docs"],
  ["README", "docs"],
  ["Dockerfile", "config"],
  ["pnpm-lock.yaml", undefined],
  ["logo.png", undefined],
  ["server.log", undefined],
  ["constructor", undefined],
])("%s holds %s", (path, kind) => {
  expect(contentKindOf(path)).toBe(kind);
});

test.each([
  ["py", "    async def target(self):"],
  ["ts", "export default async function target<T>(a: T) {"],
  ["ts", "export const target = 3;"],
  ["ts", "  const target = async (a) => {"],
  ["ts", "  private async target(a: string): Promise<void> {"],
  ["js", "  target(a, b) {"],
  ["js", "res.target = function (body) {"],
  ["go", "func (c *Context) target(code int) {"],
  ["go", "type target struct {"],
  ["go", "type target func(int) error"],
  ["rs", "    pub(crate) async fn target<T>(self) -> T {"],
  ["rs", "pub struct target<T>(T);"],
  ["java", "  public static <T> List<T> target(Map<String, T> map) {"],
  ["java", "public final class target extends Base {"],
  ["cs", "    public int target(int a) => a + 1;"],
  ["c", "static struct node *target(int fd,"],
  ["cpp", "void Server::target() const {"],
  ["rb", "  def self.target(path)"],
  ["lua", "function M.target(opts)"],
  ["kt", "suspend fun <T> Flow.target(a: T) {"],
  ["php", "    public static function target($a)"],
  ["ex", "  defp target(conn) do"],
  ["hs", "target :: Int -> Int"],
  ["sh", "target() {"],
  ["sql", "CREATE TABLE IF NOT EXISTS target ("],
  ["md", "## target"],
])("a definition in .%s: %s", (extension, line) => {
  expect(outline(`a.${extension}`, `\n${line}\n`)).toEqual([{ line: 2, text: line.trim(), name: "target" }]);
});

test.each([
  "  if (ready) {",
  "  } else if (ready) {",
  "  return compute(a,",
  "  compute(a, b);",
  "  struct stat info;",
  "  object value = reader.Get(i);",
  "  type Imported,",
  "  set :port, Integer(port)",
  "  value: schema.parse(input),",
  "  // class of things",
  "  object that holds the state",
  "  const local = 3;",
  "const fs = require('fs');",
  'describe("x", () => {',
])("no definition: %s", (line) => {
  expect(outline("a.ts", line)).toEqual([]);
});

test("a chunk starts at a definition, with its comment", () => {
  const text = ["a", "b", "c"]
    .map((name) => `/** Doc. */\nfunction ${name}() {\n${"  work();\n\n".repeat(11)}}\n`)
    .join("");
  expect(cutIntoChunks(text.split("\n"), outline("a.js", text))).toEqual([
    { start: 1, end: 25 },
    { start: 26, end: 50 },
    { start: 51, end: 75 },
  ]);
});

test("every line that is not blank lies in one chunk, and chunks stay small", () => {
  const line = fc.constantFrom("", "  ", "// note", "def f():", "    work()", "x".repeat(900), "y".repeat(9000));
  const property = fc.property(fc.array(line, { maxLength: 200, size: "max" }), (lines) => {
    const chunks = cutIntoChunks(lines, outline("a.py", lines.join("\n")));
    const kept = chunks.flatMap(({ start, end }) => lines.slice(start - 1, end));
    expect(kept.filter((text) => text.trim())).toEqual(lines.filter((text) => text.trim()));
    for (const chunk of chunks) {
      expect(chunk.end - chunk.start).toBeLessThan(40);
      expect(codeOf(lines, chunk).length).toBeLessThan(3100);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});
