// What the scripted model can see, judged from the request alone.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { blocksOf } from "../../test/provider/request.ts";
import type { Request } from "../../test/provider/types.ts";

/** All the text of the messages, with the arguments of their calls. */
export function everythingIn(request: Request): string {
  const inputs = request.body.messages.flatMap(({ content }) => blocksOf(content)).map(({ input }) => input);
  return [request.text, ...stringsIn(inputs)].join("\n");
}

/** A masked result counts too. */
export function hasToolResults({ body }: Request): boolean {
  return body.messages.some(({ content }) => blocksOf(content).some(({ type }) => type === "tool_result"));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** How many of `lines`, from the first on, a result shows. */
export function countShown(lines: string[], result: string): number {
  let [shown, most] = [0, lines.length];
  while (shown < most) {
    const tried = Math.ceil((shown + most) / 2);
    if (result.includes(lines.slice(0, tried).join("\n").trim())) shown = tried;
    else most = tried - 1;
  }
  return shown;
}

/** The file that a cut result names. */
export function findNamedFile(result: string): string {
  const words = result.split(/[\s"'`()[\]]+/).map((word) => word.replace(/[.,;:]+$/, ""));
  const path = words.find((word) => word.length > 1 && isAbsolute(word) && existsSync(word));
  if (!path) throw new Error(`A cut shell result names no file with its full output: ${result.slice(-300)}`);
  return path;
}
