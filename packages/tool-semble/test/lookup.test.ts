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
  ["deploy", "#!/bin/sh\npush() {\n  echo\n}\ndo-pull ()\n{\n  echo\n}", ["push 2-4", "do-pull 5-8"]],
  [
    "B.java",
    'class B {\n  static {\n    load("x");\n  }\n  @Keep("x") void c() {\n    d();\n  }\n}',
    ["B 1-8", "B.c 5-7"],
  ],
  [
    "a.kt",
    "class A {\n  init {\n    load()\n  }\n  companion object {\n    const val B = 1\n  }\n}\nfun <T> List<T>.second() = 1",
    ["A 1-8", "A.Companion 5-7", "A.Companion.B 6-6", "List.second 9-9"],
  ],
  ["a.sh", "f() {\n  awk '\n{\n}\n'\n  cat <<- eof\n}\n\teof\n}\nexport B=1", ["f 1-9", "B 10-10"]],
  [
    "b.sh",
    `a() {\n  v="$(cut -d '"' -f 4)"\n}\nb() {\n  echo $'it\\'s' "x" 'y'\n}\nc() { echo 'z'; }`,
    ["a 1-3", "b 4-6", "c 7-7"],
  ],
  ["b.php", "class A {\n  function b() {\n    return <<<html\n}\nhtml;\n  }\n}", ["A 1-7", "A.b 2-6"]],
  [
    "a.cpp",
    "class A\n: public W\n{\n\n      void b()\n      {\n\tc();\n      }\n};\nT S<T>::pop()\n{\nd();\n}",
    ["A 1-9", "A.b 5-8", "S.pop 10-13"],
  ],
  [
    "c.go",
    "const (\n\tNew State = iota\n)\ntype S struct {\n\tOnClose func(a int)\n\tDone chan struct{}\n}",
    ["New 2-2", "S 4-7", "S.OnClose 5-5", "S.Done 6-6"],
  ],
  ["b.rs", 'struct A {\n    pub(crate) b: u8,\n}\npub extern "C" fn c() {}', ["A 1-3", "A.b 2-2", "c 4-4"]],
  ["a.swift", "class A {\n  private(set) var b = 1\n  class func c() {\n  }\n}", ["A 1-5", "A.b 2-2", "A.c 3-4"]],
  ["c.js", "function a() {\n  return {\n    b() {\n      c(d);\n    },\n  };\n}", ["a 1-7", "a.b 3-5"]],
  ["c.py", "class A:\n    def __init__(self):\n        self.b = 0", ["A 1-3", "A.__init__ 2-3", "A.__init__.b 3-3"]],
  [
    "d.tsx",
    "function A() {\n  const b = useCallback((c) => {\n    d(c);\n  }, []);\n  const e = (f) => f + 1;\n  const g = h.map((i) => i);\n}",
    ["A 1-7", "A.b 2-4", "A.e 5-5"],
  ],
  ["a.psm1", "<#\nfunction No {}\n#>\nFunction global:Get-B {\n}", ["global.Get-B 1-5"]],
  ["d.sh", "function do-it {\n  echo\n}", ["do-it 1-3"]],
  ["a.dart", "abstract interface class A {\n}\nbase mixin B {\n}", ["A 1-2", "B 3-4"]],
  ["b.c", "typedef struct {\n  int a;\n  void (*b)(int);\n} C, *D;", ["C 1-4", "D 1-4", "C.a 2-2", "C.b 3-3"]],
  [
    "C.java",
    "public @interface A {\n}\nenum B {\n  C {\n  };\n  @Keep Integer d;\n}",
    ["A 1-2", "B 3-7", "B.C 4-5", "B.d 6-6"],
  ],
  ["b.rb", "class A\n  attr_reader :b, :c\n  alias d? b\nend", ["A 1-4", "A.b 2-2", "A.c 2-2", "A.d? 3-3"]],
  ["a.pm", "package A;\nsub new {\n}\npackage B;\nsub new {\n}", ["A.new 2-3", "B.new 5-6"]],
])("the definitions of %s are whole", (path, text, expected) => {
  expect(list(path, text)).toEqual(expected);
});

test.each([
  ["A::b", ["A::b"]],
  ["who calls make_context()", ["make_context"]],
  ["A.b, c", ["A.b", "c"]],
  ['"a b"', ["a b"]],
  ['"a", "b"', ['a", "b', "a", "b"]],
  ["who calls A.b?", ["A.b?"]],
  ["Get-Stock", ["Get-Stock"]],
  ["all uses of A.b(x, y)", ["A.b"]],
  ["how the Parser reads a file", undefined],
])("the query %s", (query, expected) => {
  const question = parseQuestion(query);
  expect(question?.literals ?? question?.names.map(({ written }) => written)).toEqual(expected);
});
