import { headOf, nameDefinedBy } from "../../../definitions.ts";
import { contentKindOf } from "../languages.ts";

export interface Definition {
  /** Counts from 1. */
  line: number;
  text: string;
  name: string;
}

const HEADING = /^#{1,6} +(.+)/;

export function splitLines(text: string): string[] {
  return text.replace(/^\uFEFF/, "").split(/\r?\n/);
}

/** The definitions of a source file, or the headings of a document. */
export function outline(path: string, text: string): Definition[] {
  const kind = contentKindOf(path);
  if (kind === "config") return [];
  return splitLines(text).flatMap((line, index) => {
    const head = headOf(line);
    if (head === "") return [];
    const name = kind === "docs" ? HEADING.exec(head)?.[1] : nameDefinedBy(line);
    return name ? [{ line: index + 1, text: head, name }] : [];
  });
}
