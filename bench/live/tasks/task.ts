export interface Task {
  name: string;
  prompt: string;
  /** The project that the model gets. */
  files: Record<string, string>;
  /** The files that a reference solution writes over it. */
  solution: Record<string, string>;
  /** The hidden test: an ES module that runs in the project, with `assert` in scope. */
  test: string;
}

/** A file's text, from a template that is indented with the code around it. Backslashes stay as they are. */
export function file({ raw: [text = ""] }: TemplateStringsArray): string {
  const indent = /^\n( *)/.exec(text)?.[1] ?? "";
  return `${text.replaceAll(`\n${indent}`, "\n").trim()}\n`;
}
