import { expect, test } from "vitest";
import { readStored } from "../src/store/reader.ts";

const migrations = [(old) => ({ ...old, b: old.a + 1 }), (old) => ({ ...old, c: old.b * 2 })];

test.each([
  [
    { version: 1, a: 1 },
    { version: 3, a: 1, b: 2, c: 4 },
  ],
  [
    { version: 2, b: 5 },
    { version: 3, b: 5, c: 10 },
  ],
  [
    { version: 3, c: 7 },
    { version: 3, c: 7 },
  ],
  [{ version: 4 }, undefined],
  [{ version: 0 }, undefined],
  [{}, undefined],
  [undefined, undefined],
])("in a release with three formats, %j is read as %j", (stored, read) => {
  expect(readStored(stored, migrations)).toEqual(read);
});
