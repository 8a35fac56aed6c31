import { realpathSync } from "node:fs";
import { relative, sep } from "node:path";
import { truncateHead } from "@mariozechner/pi-coding-agent";
import type { Hit } from "./engines/engine.ts";
import { NO_MATCH, OUTPUT_CUT } from "./prompts.ts";

export function formatHits(hits: Hit[], cwd: string): string {
  if (hits.length === 0) return NO_MATCH;
  // Hits have real paths, and the working folder may lie behind a symlink. Only `native` also settles letter case
  // and Windows' short names, as `locate` does.
  const base = realpathSync.native(cwd);
  const blocks = hits.map(
    ({ file, start, end, code }) => `${relative(base, file).replaceAll(sep, "/")}:${start}-${end}\n${code.trimEnd()}`,
  );
  const { content, truncated } = truncateHead(blocks.join("\n\n"));
  return truncated ? `${content}\n\n${OUTPUT_CUT}` : content;
}
