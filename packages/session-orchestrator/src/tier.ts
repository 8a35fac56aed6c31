// Guesses a task's tier from its words, for a spawn call that names none. docs/reference/routing.md shows the lists.
import type { Tier } from "../../session-subagent/src/contract.ts";

/** A pattern for the word and its regular inflections, such as "debugs", "debugged" and "debugging". */
function inflect(word: string): string {
  return word.endsWith("e") ? `${word.slice(0, -1)}(?:e[sd]?|ing)` : `${word}(?:e?s|${word.at(-1)}?(?:ed|ing))?`;
}

/** Matches a whole English word, or a Chinese one anywhere. After 的 a Chinese verb is a noun, so it does not count. */
function matchAny(english: string[], chinese: string): RegExp {
  return new RegExp(`\\b(?:${english.join("|")})\\b|(?<!的)(?:${chinese.split(/\s+/).join("|")})`);
}

const wordsOf = (list: string): string[] => list.split(/\s+/);

const HARD_WORK = matchAny(
  [...wordsOf("architect refactor migrate implement debug fix rewrite").map(inflect), "rewrote", "rewritten"],
  "架[构構] 重[构構写寫] [迁遷]移 [实實][现現作] [调調][试試] [除偵]錯 修[复復正] 改[写寫]",
);

const LOOK_UP = matchAny(
  [...wordsOf("list find grep count search summari[sz]e").map(inflect), "check\\s+(?:if|whether)"],
  "列[出举舉] 找 搜[索尋寻] [统統][计計] [总總][结結] [检檢]查.{0,40}是否",
);

/** Not inflected: "change" gives an order, but "changes" is something to look up. */
const CHANGE = matchAny(
  wordsOf("add remove delete update change edit modify replace rename move create write make convert commit"),
  "添加 新增 [删刪] 移除 更新 修改 改[成为為] 替[换換] 重新?命名 [创創]建 提交",
);

/** Words of a task that seeks a cause or a judgement. 的 does not matter here, since most of them are nouns. */
const CAUSE =
  /\b(?:why|cause|bug|race|leak|crash|fail|wrong|issue|problem|safe|vulnerab|review|recommend)|[为為]什[么麼]|原因|[问問][题題]|[竞競][态態]|[泄洩]漏|失[败敗]|安全|漏洞|建[议議]/;

/** Inline code, a flag such as --fix, or a path such as src/fix.ts. */
const CODE = /`[^`]*`|(?<![\w-])-[\w-]+|(?<![\w./\\-])[\w./\\-]*[./\\]\w[\w./\\-]*/g;

/** A ban with its verb: "do not fix" asks for no fix. */
const BAN = /\b(?:do not|don['’]t|without|make no)\s+\w+|(?:不要|不用|[请請]勿)../g;

/** High if a word asks for hard work. Low for a look-up that asks for no change and no cause. Otherwise medium. */
export function classifyTask(task: string): Tier {
  const prose = task.normalize("NFKC").toLowerCase().replace(CODE, " _ ").replace(BAN, " ");
  if (HARD_WORK.test(prose)) return "high";
  return LOOK_UP.test(prose) && !CHANGE.test(prose) && !CAUSE.test(prose) ? "low" : "medium";
}
