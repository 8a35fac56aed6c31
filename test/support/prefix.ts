import { blocksOf } from "../provider/request.ts";
import type { Request } from "../provider/types.ts";

function partsOf({ body }: Request): string[] {
  const blocks = body.messages.flatMap(({ role, content }) => blocksOf(content).map((block) => [role, block]));
  const unmarked = (key: string, value: unknown) => (key === "cache_control" ? undefined : value);
  return [body.tools, body.system, ...blocks].map((part) => JSON.stringify(part, unmarked));
}

/** The positions of the requests that do not start with the whole of the one before, and so miss its cache. */
export function findBreaks(requests: Request[]): number[] {
  const all = requests.map(partsOf);
  return all.flatMap((parts, at) => (all[at - 1]?.some((part, index) => part !== parts[index]) ? [at] : []));
}
