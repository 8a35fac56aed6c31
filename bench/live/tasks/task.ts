import { randomUUID } from "node:crypto";
import type { Files } from "../../../test/support/scratch.ts";

/** A hidden test, which runs in the project after pi has ended. */
export interface Check {
  /** Written over the project first. */
  files?: Files;
  command: [program: string, ...args: string[]];
  input?: string;
  /** What it must print, so that code that exits early does not pass. */
  proof: RegExp;
}

/** One session of pi. It is solved if every check passes. */
export interface Task {
  name: string;
  prompts: string[];
  /** The project that the model gets. */
  files: Files;
  checks: Check[];
  /** A folder outside the checkout in which the tests can be read. */
  source?: string;
  /** Variables to add for pi and the checks. */
  environment?(cwd: string, inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv;
}

/** The short way to write a task of one prompt in JavaScript. */
export interface Exercise {
  name: string;
  prompt: string;
  files: Record<string, string>;
  /** The files that a reference solution writes over it. */
  solution: Record<string, string>;
  /** The hidden test: an ES module that runs in the project, with `assert` in scope. */
  test: string;
}

export function toTask({ name, prompt, files, test }: Exercise): Task {
  const proof = randomUUID();
  // The test goes in through stdin, so it is never in the project.
  const input = `import assert from "node:assert/strict";\n${test}\nconsole.log("${proof}");`;
  return {
    name,
    prompts: [prompt],
    files: { "package.json": '{ "type": "module" }\n', ...files },
    checks: [{ command: [process.execPath, "--input-type=module"], input, proof: new RegExp(proof) }],
  };
}

/** A file's text, from a template that is indented with the code around it. Backslashes stay as they are. */
export function file({ raw: [text = ""] }: TemplateStringsArray): string {
  const indent = /^\n( *)/.exec(text)?.[1] ?? "";
  return `${text.replaceAll(`\n${indent}`, "\n").trim()}\n`;
}
