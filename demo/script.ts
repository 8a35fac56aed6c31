// What the scripted model says. Its words are fixed, so it stops wherever a real tool's result does not bear them out.
import { bash, call, handOff, play, type Step, together } from "../test/provider/script.ts";
import type { Reply, Script } from "../test/provider/types.ts";

export const PROMPT = 'The test "ten mugs get 10% off" fails. Please fix it.';
/** What the user types, in order: a change, a correction, its undoing, the bill and the mode. */
export const TYPED = [PROMPT, "Say in the comment that the limit counts too.", "/undo", "/cost", "/orchestrator"];
export const TEST_ARGS = ["--test", "--test-reporter=tap"];

const FILE = "src/discounts.js";
const FAULT = "quantity > discount.quantity";
const FIX = "quantity >= discount.quantity";
const ANSWER = "Fixed: the bulk discount started one item too late. All 4 tests pass.";

const edit = (oldText: string, newText: string) => call("edit", { path: FILE, edits: [{ oldText, newText }] });

/** Replies only if the tools just called succeeded, and one of them said `evidence`. */
function given(evidence: string, reply: Reply): Step {
  return ({ results }) => {
    if (!results.some(({ isError }) => isError) && results.some(({ text }) => text.includes(evidence))) return reply;
    throw new Error(`The script expected "${evidence}", but got: ${results.map(({ text }) => text).join("\n")}`);
  };
}

export function demoScript(): Script {
  return play({
    trunk: [handOff(), handOff()],
    w1: [
      call("semble_search", { query: "bulkPercent" }),
      given(FAULT, together(edit(FAULT, FIX), bash(`node ${TEST_ARGS.join(" ")} | grep -E "^(ok|not ok|# pass)"`))),
      given("# pass 4", { text: ANSWER }),
      edit("at least `quantity`", "`quantity` or more"),
      given(FILE, { text: "The comment now says so." }),
    ],
  });
}
