// Names to look up, and their answers, which are the same with either engine.
export const NAMED_FILES = {
  "zoo/cage.py":
    "class Cage:\n    @property\n    def latch(self):\n        return 1\n\n    @latch.setter\n    def latch(self, to):\n        pass\n\n\nclass Aviary(Cage):\n    def latch(self):\n        return 2\n",
  "zoo/test_cage.py": 'assert Cage().latch, "not shut!"\n',
  "zoo/feed": "#!/bin/sh\nweigh_herring() {\n  echo herring for pelicans\n}\n",
  "zoo/keeper.env": "SAYING=not shut!\n",
};

export const NAME_CASES: [query: string, answer: RegExp, path?: string][] = [
  [
    "Cage.latch",
    /^zoo\/cage.py:2-8\n\[in Cage\]\n2: +@property.*8: +pass\n\nzoo\/cage.py:12-13\n\[in Aviary\].*latch: 2, complete.*test_cage.py:1: assert/s,
  ],
  ["Aviary.latch", /Also defined:\nzoo\/cage.py:3: \[in Cage\] def latch.*complete in zoo\/cage.py\n/s, "zoo/cage.py"],
  [
    "Aviary.latch Cage.latch",
    /^(?!.*Also defined)(?!.*Uses.*Uses).*complete in code, docs and config under zoo\n/s,
    "zoo",
  ],
  ["Aviary weigh_herring", /^zoo\/cage.py:11-13\n.*\nzoo\/feed:2-4\n2:weigh_herring/s],
  ['"not shut!"', /^Matches of "not shut!": 1, complete in .*\nzoo\/test_cage.py:1: [^\n]*$/],
  ["herring for pelicans", /zoo\/feed:1-4/],
];
