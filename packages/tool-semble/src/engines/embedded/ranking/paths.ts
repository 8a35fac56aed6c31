import { basename, dirname, relative, sep } from "node:path";
import { type IndexedFile, remember } from "../index/indexed-file.ts";
import { type Stemmer, termsOf } from "../index/terms.ts";

const SIDE_FOLDER =
  /(?:^|[/._-])(?:tests?|testing|testdata|specs?|e2e|fixtures?|mocks?|examples?|samples?|demos?|bench(?:es|marks?)?|vendor|third[_-]?party)_*(?:\/|$)/i;
const SIDE_NAME = /(?:^|[._-])(?:tests?|spec|unittest)\.|^test_|[a-z](?:Tests?|Spec)\.\w+$/;
const ENTRY_NAME = /^(?:index|mod|init|__init__)\.\w+$/i;

export interface Place {
  /** From the file's name and the folders between the root and it. */
  terms: string[];
  /** For a file that stands for its folder, the terms of that folder's name. */
  entryOf: string[] | undefined;
  /** A test, an example or other code beside the product's own. */
  isSide: boolean;
}

/** `path` is from the root, with forward slashes. */
export const isSidePath = (path: string): boolean => SIDE_FOLDER.test(dirname(path)) || SIDE_NAME.test(basename(path));

/** Gives a function that says what a file's path tells, working each folder out once. */
export function placesFrom(root: string, stemmer: Stemmer): (file: IndexedFile) => Place {
  const folders = new Map<string, { terms: string[]; nameTerms: string[]; isSide: boolean }>();
  return (file) => {
    const name = basename(file.path);
    const folder = remember(folders, dirname(file.path), () => {
      const path = relative(root, dirname(file.path)).replaceAll(sep, "/");
      return {
        terms: termsOf(path, stemmer),
        nameTerms: termsOf(basename(path), stemmer),
        isSide: SIDE_FOLDER.test(path),
      };
    });
    return {
      terms: [...new Set([...folder.terms, ...file.nameTerms])],
      entryOf: ENTRY_NAME.test(name) && folder.nameTerms.length > 0 ? folder.nameTerms : undefined,
      isSide: folder.isSide || SIDE_NAME.test(name),
    };
  };
}
