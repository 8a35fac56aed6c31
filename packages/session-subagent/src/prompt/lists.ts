// pi's XML list of skills, as Markdown.
import { PROMPT_TEXT } from "../config/wording.ts";

const LIST = /(?<= in tool (?:commands|calls)\.\n\n)<available_skills>\n(.*?)<\/available_skills>/s;
const SKILL =
  / {2}<skill>\n {4}<name>([^<]*)<\/name>\n {4}<description>([^<]*)<\/description>\n {4}<location>([^<]*)<\/location>\n {2}<\/skill>\n/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const decode = (text: string): string => text.replace(/&(amp|lt|gt|quot|apos);/g, (all, name) => ENTITIES[name] ?? all);

/** Skills whose paths differ only by their names share one line that gives the path. */
function toMarkdown(entries: string): string {
  const groups = new Map<string, string[]>();
  for (const match of entries.matchAll(SKILL)) {
    const [, name = "", description = "", path = ""] = match.map(decode);
    const [, folder, own, file] = /^(.*[\\/])([^\\/]+)([\\/]SKILL\.md)$/.exec(path) ?? [];
    const heading = PROMPT_TEXT.skillsAt(own === name ? `${folder}<name>${file}` : path);
    const group = groups.get(heading) ?? [heading];
    group.push(`- ${name}: ${description.trim().replace(/\s+/g, " ")}`);
    groups.set(heading, group);
  }
  return [...groups.values()].map((lines) => lines.join("\n")).join("\n\n");
}

export function listSkillsInMarkdown(prompt: string): string {
  return prompt.replace(LIST, (xml, entries: string) => (entries.replace(SKILL, "") ? xml : toMarkdown(entries)));
}
