import { execFileSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { call, play, together } from "../provider/script.ts";
import { HOSTS, PACKAGES } from "../support/hosts.ts";
import { setUp } from "../support/setup.ts";

const search = (query) => call("semble_search", { query });
const TYPES = `class Choice:
    def convert(self):
        pass

class Path:
    @overload
    def convert(self, a: int): ...
    def convert(self, a):
        return a

    def __call__(self):
        pass
`;
const files = {
  ".gitignore": "forced.py\nloose.py\n",
  "ship.py": "def ship():\n    pass\n",
  "src/dist/a.py": "ship()\n",
  "forced.py": "ship()\n",
  "loose.py": "ship()\n",
  "wide.py": Buffer.from("\uFEFFship()\r\n", "utf16le"),
  "book.ipynb": '{"source": [\n"ship()"\n]}\n',
  "jobs.weird": "ship\n",
  "types.py": TYPES,
  "use.py": `"""Calls tally."""\ndef tally():\n    pass\nPath().convert(1)\n${"tally()\n".repeat(16)}`,
  "pick.tsx": "function List() {\n  const onPick = useCallback(() => {\n    go();\n  }, []);\n}\n",
  "stock.ps1": "function Get-Stock {\n}\nget-stock\n",
  "order.rb": "class Order\n  attr_reader :paid\n  def paid?\n    true\n  end\nend\n",
  "store.dart": "abstract interface class Store {\n}\n",
};

const CASES = [
  [
    search("ship"),
    /: 4; not counting those in jobs.weird\nwide.py:1: ship\(\)\nbook.ipynb:2: .*\nforced.py:1: .*\nsrc\/dist\/a.py:1: ship\(\)$/,
  ],
  [
    search("Path.convert"),
    /^(?!.*Choice)(?!.*a: int).*9: +return a\n\n.*2 definitions\): 1, complete\nBy file.*use.py \(1\)$/s,
  ],
  [search("tally"), /: 17, complete\n(use.py:\d+: tally\(\)\n){16}In comments and docs: use.py \(1\)$/],
  [search("Path.__call__"), /: 0; the language or a framework may use it/],
  [search("Path.__call__, Path"), /^types.py:5-12\n(?!.*def __call__.*def __call__)/s],
  [search("onPick"), /^pick.tsx:2-4\n/],
  [search("Get-Stock"), /^stock.ps1:1-2\n.*stock.ps1:3: get-stock$/s],
  [search("Order#paid?"), /^order.rb:3-5\n/],
  [search("Store"), /^store.dart:1-2\n/],
  [call("read", { path: "ship.py", offset: 1, limit: 2 }), /pass$/],
  [call("read", { path: "ship.py", limit: 1 }), /more lines in file/],
];

describe.each(HOSTS)("search's answers on the $name host", (host) => {
  test("a name gets its own definition and all its uses, and a read to the end promises no more", async () => {
    const script = play({ trunk: [together(...CASES.map(([step]) => step))] });
    const pi = await setUp(host, {
      extensions: [PACKAGES.search],
      files,
      git: true,
      script,
      env: { PI_SEMBLE_ENGINE: "embedded" },
    });
    execFileSync("git", ["add", "-f", "forced.py"], { cwd: pi.cwd, env: pi.env });
    await pi.run("Search");

    for (const [at, [, pattern]] of CASES.entries()) expect.soft(pi.results()[at].text).toMatch(pattern);
    const { description } = pi.requests()[0].body.tools.find(({ name }) => name === "read");
    expect(description).toContain("may give only its outline");
  });
});
