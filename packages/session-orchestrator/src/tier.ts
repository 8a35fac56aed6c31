import type { Tier } from "../../session-subagent/src/contract.ts";

/** Matches any of the English words, whole and in any regular inflection, or any of the Chinese ones. "_" is a space. */
function matchWords(english: string, chinese: string): RegExp {
  const forms = english.split(/\s+/).map((word) => inflect(word).replaceAll("_", " "));
  return new RegExp(`\\b(?:${forms.join("|")})\\b|${chinese.split(/\s+/).join("|")}`);
}

function inflect(word: string): string {
  if (word.endsWith("e")) return `${word.slice(0, -1)}(?:e[sd]?|ing)`;
  if (/[^aeiou]y$/.test(word)) return `${word.slice(0, -1)}(?:y|ie[sd]|ying)`;
  const doubled = /\w$/.test(word) ? `${word.at(-1)}?` : "";
  return `${word}(?:e?s|${doubled}(?:ed|ing))?`;
}

const HIGH = matchWords(
  `architect rearchitect refactor migrate implement reimplement debug
   fix bugfix hotfix rewrite rewrote rewritten re-write`,
  "重[构構写寫] (?<!的)[迁遷]移 (?<!的)[实實][现現作] [调調][试試] [除偵]錯 修[复復正好] 修一下 改[写寫]",
);

/** Hard work to carry out, but also things to look up: "find the implementation of sum". */
const HIGH_NOUN = matchWords("architecture implementation migration", "架[构構] [实實][现現作] [迁遷]移");

const LOOK_UP = matchWords(
  "list find found grep count search summarize summarise check_if check_whether",
  `列[出举舉] 找 搜[索尋寻] [检檢]索 [统統][计計] [计計][数數] [数數]一[下数數] [总總][结結] 概括 摘要 [汇彙][总總]
   (?:[检檢]查|查看|[确確][认認])[^,.;。\\n]{0,40}(?:是否|有[没沒]有)`,
);

/** Signs that a task seeks a cause, a bug or a judgement. */
const THOUGHT = matchWords(
  `why cause reason culprit bug buggy race deadlock leak crash hang fail failure flaky broke broken break wrong
   incorrect regression problem flaw defect mistake vulnerability vulnerable injection exploit insecure secure
   security safe safely unsafe correct correctly properly slow bottleneck risk risky best better worst should
   review audit assess evaluate judge decide recommend suggest propose compare analyze analyse explain diagnose
   investigate determine design improve improvement figure_out find_a_way edge_case off-by-one infinite_loop
   (?:any|potential|possible)_(?:issue|error) (?:find|found)_the_(?:issue|error) source_of not_work`,
  `[为為]什[么麼] [为為]何 原因 根因 [导導]致 缺陷 漏洞 [问問][题題] [竞競][态態争爭] 死[锁鎖結] [泄洩][漏露] 崩[溃潰] 失[败敗]
   出[错錯] 找[出到]?[错錯][误誤] 安全 正[确確] 合理 慢 瓶[颈頸] [风風][险險] 最[佳好] 更好 [应應][该該] [审審][查计計核] [评評][估审審]
   判[断斷] 建[议議] 比[较較] 分析 解[释釋] [诊診][断斷] 排查 [调調]查 [设設][计計] 改[进進]`,
);

const CHANGE = matchWords(
  `add remove delete drop update upgrade bump change edit modify replace rename move create write make convert
   insert append apply patch commit push merge revert install generate extract split format clean optimize optimise
   simplify resolve repair set enable disable swap wrap save put build run turn switch sort document translate
   comment_out strip adjust increase decrease reduce handle port annotate deduplicate finish complete`,
  `添加 新增 增加 加[上入] [删刪] 移除 去掉 更新 升[级級] 修改 更改 改[成为為名掉] [编編][辑輯] 替[换換] 取代 重新?命名 移[动動到]
   [创創]建 建立 [编編撰][写寫] [写寫][入个個一] 提交 合[并併] 安[装裝] 生成 格式化 清理 [优優]化 [运運执執]行 完成`,
);

/** Inline code, and paths, flags and identifiers such as fix.ts, --fix and debug_log. */
const CODE_SPAN = /`[^`]*`/g;
const TOKEN = /[\w./\\@-]+/g;
const CODE_TOKEN = /^-+\w|[_/\\@]|\.\w/;

/** "Do not fix anything" asks for no fix. The ban runs on through a list: "do not edit, fix or add". */
const BAN =
  /\b(?:do not|don't|must not|no need to|without|make no) (?!forget|just|only|stop)(?:try to |attempt to )?\w+(?:, \w+(?=,| or ))*(?:,? n?or \w+)?|(?:不要|不用|不需要|[无無][需须須]|[请請]勿)(?!忘|只)[^,.;。\n]{0,4}/g;

const SENTENCE_END = /[.;!?。\n]/;
/** Where an order can start. Elsewhere, "changes" or "updates" is what the task looks for. */
const CLAUSE_BREAK = /[,.;:!?&。、\n]|\b(?:and|then|also|please|to|before|after|so)\b|[并並]且?|然[后後]|再|把|[将將]/;

/** High if any word asks for hard work, low for a look-up and nothing more, and otherwise medium. */
export function classifyTask(task: string): Tier {
  const prose = extractProse(task);
  if (HIGH.test(prose)) return "high";
  if (prose.split(SENTENCE_END).some((sentence) => HIGH_NOUN.test(sentence) && !LOOK_UP.test(sentence))) return "high";
  if (LOOK_UP.test(prose) && !THOUGHT.test(prose) && !asksForChange(prose)) return "low";
  return HIGH_NOUN.test(prose) ? "high" : "medium";
}

function extractProse(task: string): string {
  return task
    .normalize("NFKC")
    .toLowerCase()
    .replaceAll("’", "'")
    .replace(CODE_SPAN, " _ ")
    .replace(TOKEN, (token) => (isCode(token) ? "_" : token) + (token.endsWith(".") ? "." : ""))
    .replace(/[^\S\n]+/g, " ")
    .replace(BAN, " ");
}

function isCode(token: string): boolean {
  // "debug/fix" is two verbs, not a path.
  return CODE_TOKEN.test(token) && !token.split("/").every((word) => /^[a-z]+\.?$/.test(word) && HIGH.test(word));
}

function asksForChange(prose: string): boolean {
  return prose.split(CLAUSE_BREAK).some((clause) => {
    const change = CHANGE.exec(clause);
    if (!change) return false;
    const lookUp = LOOK_UP.exec(clause);
    // Chinese chains verbs with no joining word, so there a change counts anywhere, unless 的 makes it a noun.
    const chained = /\p{Script=Han}/u.test(change[0]) && clause[change.index - 1] !== "的";
    return !lookUp || change.index < lookUp.index || chained;
  });
}
