import { expect, test } from "vitest";
import { parseQuestion } from "../src/lookup/question.ts";
import { symbolsOf } from "../src/lookup/symbols.ts";

const list = (path, text) =>
  symbolsOf(path, text).map(({ owners, name, start, end }) => `${[...owners, name].join(".")} ${start}-${end}`);

test.each([
  [
    "a.py",
    'class A:\n    @wrap(\n        1,\n    )\n    def b(\n        self,\n        c=1,\n    ):\n        """\ndef no():\n"""\n\nD = 1',
    ["A 1-11", "A.b 2-11", "D 13-13"],
  ],
  [
    "a.ts",
    "export class A {\n  /** Doc. */\n  async b(\n    c: string,\n  ): Promise<void> {\n    run(`\n}`);\n  }\n  get d() { return /[/'`]/; }\n}",
    ["A 1-10", "A.b 2-8", "A.d 9-9"],
  ],
  ["a.go", "type A struct {\n\tb int\n}\n\nfunc (a *A) Run() {\n\tgo x()\n}", ["A 1-3", "A.b 2-2", "A.Run 5-7"]],
  [
    "a.rs",
    "impl<T> Show for A<T> {\n    pub fn new<'a>() -> Self\n    where\n        T: X,\n    {\n    }\n}",
    ["A 1-7", "A.new 2-6"],
  ],
  ["a.rb", "class A\n  def self.b?\n    x\n  rescue\n    y\n  end\nend", ["A 1-7", "A.b? 2-6"]],
  ["a.c", "static int\nrun(void) {\n#if A\n  x();\n#endif\ndone:\n  return 0;\n}", ["run 2-8"]],
  ["A.cs", "class A\n{\n    object B(int c)\n    {\n        D(c);\n    }\n}", ["A 1-7", "A.B 3-6"]],
  ["b.go", "type (\n\tA struct {\n\t}\n)", ["A 2-3"]],
  [
    "b.jsx",
    "function A() {\n  return <p>src/* here</p>;\n}\n/** Doc. */\nexport default {\n  async b(c) {\n  },\n};",
    ["A 1-3", "default 4-8", "default.b 6-7"],
  ],
  ["b.py", "def a():\n    pass\nend = 1", ["a 1-2", "end 3-3"]],
  ["a.php", "function a() {\n  $q = 'x\ny';\n}", ["a 1-4"]],
  ["deploy", "#!/bin/sh\npush() {\n  echo\n}", ["push 2-4"]],
])("the definitions of %s are whole", (path, text, expected) => {
  expect(list(path, text)).toEqual(expected);
});

test.each([
  ["A::b", ["A::b"]],
  ["who calls make_context()", ["make_context"]],
  ["A.b, c", ["A.b", "c"]],
  ['"a b"', ["a b"]],
  ['"a", "b"', ['a", "b', "a", "b"]],
  ["who calls A.b?", ["A.b"]],
  ["all uses of A.b(x, y)", ["A.b"]],
  ["how the Parser reads a file", undefined],
])("the query %s", (query, expected) => {
  const question = parseQuestion(query);
  expect(question?.literals ?? question?.names.map(({ written }) => written)).toEqual(expected);
});
