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
    /^zoo\/cage.py:2-8\n\[in Cage\]\n2: +@property.*8: +pass\n\nMatches of the name latch \(it has 2 definitions\): 2;.*\nBy file.*test_cage.py \(1\)$/s,
  ],
  ["Aviary.latch", /complete in zoo\/cage.py\nzoo\/cage.py:6: @latch.setter$/, "zoo/cage.py"],
  ["Aviary.latch Cage.latch", /^(?!.*Also defined)(?!.*Matches.*Matches).*: 2 under zoo;/s, "zoo"],
  ["Aviary weigh_herring", /^zoo\/cage.py:11-13\n.*\nzoo\/feed:2-4\n2:weigh_herring/s],
  ['"not shut!"', /^Matches of "not shut!": 1; skipped \d secret or hidden files\nzoo\/test_cage.py:1: [^\n]*$/],
  ["herring for pelicans", /zoo\/feed:1-4/],
];
