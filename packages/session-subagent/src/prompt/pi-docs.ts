import { PROMPT_TEXT } from "../config/wording.ts";

/** Only pi's own lines, so that one which an extension added below them stays. */
const PI_DOCS =
  /^Pi documentation \(read only when .*\n- Main documentation: (.+)([\\/])README\.md\n- Additional docs: \1\2docs\n- Examples: \1\2examples \(.*(?:\n- (?:When reading pi docs|When asked about: extensions|When working on pi topics|Always read pi \.md|Before implementing harness).*)+/m;

/** pi's guide to its own manual, as one line that still leads there. */
export function shortenPiDocs(prompt: string): string {
  return prompt.replace(PI_DOCS, (_all, folder: string) => PROMPT_TEXT.piDocs(folder));
}
