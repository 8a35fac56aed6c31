// What the scripted model says. Its words are fixed, so it stops wherever a real tool's result does not bear them out.
import { bash, call, play, type Step, spawn, together } from "../test/provider/script.ts";
import type { Reply, Script } from "../test/provider/types.ts";

export const PROMPT = 'The test "ten mugs get 10% off" fails. Please fix it.';
export const TEST_ARGS = ["--test", "--test-reporter=tap"];

const FAULT = "quantity > discount.quantity";
const FIX = "quantity >= discount.quantity";

const FINDINGS = `## Conclusion
The bulk discount starts one item too late.
## Findings
src/discounts.js:8 tests \`${FAULT}\`, but its comment and the test say "at least".
## Risks
An order of exactly 50 has the same fault.
## Open Questions
None.
## Next Steps
Change \`>\` to \`>=\`, and run the tests.`;

const CHANGES = `## Conclusion
Fixed. All 4 tests pass.
## Findings
src/discounts.js:8 now tests \`${FIX}\`.
## Risks
No test covers an order of exactly 50.
## Open Questions
None.
## Next Steps
None.`;

const SUMMARY =
  "Fixed: the bulk discount started one item too late. src/discounts.js now compares with `>=`, and all 4 tests pass. " +
  "Orders of exactly 50 get their 20% too, though no test covers that.";

const read = (path: string) => call("read", { path });
const finish = (step: number) => call("task", { action: "update", step, status: "done" });

/** Replies only if the tools just called succeeded, and one of them said `evidence`. */
function given(evidence: string, reply: Reply): Step {
  return ({ results }) => {
    if (!results.some(({ isError }) => isError) && results.some(({ text }) => text.includes(evidence))) return reply;
    throw new Error(`The script expected "${evidence}", but got: ${results.map(({ text }) => text).join("\n")}`);
  };
}

export function demoScript(): Script {
  return play({
    trunk: [
      {
        text: "I will have one worker find the cause, and another fix it.",
        ...call("task", { action: "plan", steps: ["Find the cause", "Fix it and run the tests"] }),
      },
      given("2-step plan", spawn("read", 'Find out why "ten mugs get 10% off" fails.')),
      given(
        "one item too late",
        together(finish(1), spawn("write", "Fix the fault that w1 found, and run the tests.")),
      ),
      given("All 4 tests pass", finish(2)),
      given("", { text: SUMMARY }),
    ],
    w1: [
      read("test/order.test.js"),
      given("priceOrder", together(read("src/order.js"), read("src/catalog.js"))),
      given("bulkPercent", read("src/discounts.js")),
      given(FAULT, { text: FINDINGS }),
    ],
    w2: [
      read("src/discounts.js"),
      given(FAULT, call("edit", { path: "src/discounts.js", edits: [{ oldText: FAULT, newText: FIX }] })),
      given("src/discounts.js", bash(`node ${TEST_ARGS.join(" ")}`)),
      given("# pass 4", call("diff")),
      given(FIX, { text: CHANGES }),
    ],
  });
}
