const SIDE_FOLDER =
  /(?:^|[/.])(?:_*tests?_*|testing|testdata|specs?|e2e|fixtures?|_*mocks?_*|_?examples?|samples?|demos?|bench(?:es|marks?)?|vendor|third[_-]?party|legacy|deprecated|compat)\//i;
const SIDE_NAME = /(?:^|[/._-])(?:tests?|spec)\.[^/]+$|(?:^|\/)test_[^/]+$|[a-z](?:Tests?|Spec)\.\w+$|\.d\.ts$/;

/** Whether a relative path with forward slashes holds tests, examples or other code beside the product's own. */
export function isSideFile(path: string): boolean {
  return SIDE_FOLDER.test(path) || SIDE_NAME.test(path);
}
