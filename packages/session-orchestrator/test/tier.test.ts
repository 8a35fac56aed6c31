import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { classifyTask } from "../src/tier.ts";

const TASKS = {
  high: [
    "Architect a plugin system",
    "REFACTORING of the parser",
    "Migrate the tests to vitest",
    "Implement retries",
    "架构一个插件系统",
    "Continue debugging the login",
    "The parser must be rewritten",
    "Get this fixed.",
    "Find the bug and fix it",
    "List the callers.\n- Fix each one",
    "Do not change the tests, fix the code",
    "Don't forget to fix the import",
    "Without editing the tests fix src/sum.ts",
    "重构解析器",
    "重構解析器",
    "查找并修复bug",
    "實作重試",
    "不要改测试，修复代码",
    "请fix这个测试",
  ],
  medium: [
    "",
    "Run the tests",
    "Finish the migration",
    "Review the architecture",
    "Add a prefix to the playlist counter",
    "Read fix.ts and debug_log",
    "Run eslint --fix",
    "find the race condition",
    "Find out why the build is red",
    "Find the root cause. Do not fix anything.",
    "Search for memory leaks",
    "Check if the lock is thread-safe",
    "List the options and recommend one",
    "Find any issues in the parser",
    "Find all uses of foo and rename them",
    "Grep for TODO. Delete each one.",
    "Add a search box",
    "Update the list of authors",
    "Find and replace foo with bar",
    "找出竞态条件",
    "找出測試失敗的原因",
    "查找所有TODO并删除",
    "查找所有TODO删除掉",
    "添加搜索框",
    "檢查是否安全",
  ],
  low: [
    "list the fixtures",
    "List the migrations",
    "Find the implementation of sum",
    "查找sum的实现",
    "总结最近的修改",
    "Listing of all exports",
    "Find every caller of `fix()` in src/debug/fix.ts. Do not change anything.",
    "Grep for debug_log and report paths with line numbers. Don’t fix anything.",
    "Find debugLog. Make no changes.",
    "COUNT the tests",
    "Searches for the prefix option",
    "Summarise the recent changes",
    "Summarize README.md without modifying it",
    "Check  if package.json has a licence",
    "Check whether lodash is used",
    "列出所有测试文件",
    "搜尋所有TODO，不要修改任何檔案",
    "统计测试数量",
    "總結README",
    "检查项目是否使用lodash",
  ],
};

describe.each(Object.entries(TASKS))("%s", (tier, tasks) => {
  it.each(tasks)("%j", (task) => expect(classifyTask(task)).toBe(tier));
});

it("lets high win over any other task", () => {
  const others = fc.array(fc.constantFrom(...TASKS.low, ...TASKS.medium));
  fc.assert(
    fc.property(others, fc.constantFrom(...TASKS.high), (rest, hard) => {
      expect(classifyTask([...rest, hard].join("\n"))).toBe("high");
    }),
    { seed: 1 },
  );
});
