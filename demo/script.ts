// What the scripted model says. Its words are fixed, so it stops wherever a real result does not bear them out.
import { bash, call, handOff, type Step, spawn, together } from "../test/provider/script.ts";
import type { Reply, Request, Script } from "../test/provider/types.ts";

const FIX = 'The test "ten mugs get 10% off" fails. Please fix it.';
const CORRECT = "Say in the comment that the limit counts too.";
const FEATURES = "Add coupon codes and gift wrapping, with tests.";
const RENAME = "Rename takeOff to applyDiscount.";

export const PLAN = `/plan ${FEATURES}`;
/** What the user types in the guide, in order. */
export const DAY = [FIX, CORRECT, "/check npm test", PLAN, "/plan go", RENAME, "/review", "/undo", "/cost"];

const [DISCOUNTS, ORDER, COUPONS] = ["src/discounts.js", "src/order.js", "src/coupons.js"];

const COUPONS_CODE = `import { takeOff } from "./discounts.js";

const PERCENT_OFF = { TEA10: 10 };

export const withCoupon = (cents, code) => takeOff(cents, PERCENT_OFF[code] ?? 0);
`;
const WRAPPING_CODE = `const CENTS_PER_ITEM = 150;

export const wrappingFee = (items) => items * CENTS_PER_ITEM;
`;

const edit = (path: string, ...pairs: [string, string][]) =>
  call("edit", { path, edits: pairs.map(([oldText, newText]) => ({ oldText, newText })) });
const renameIn = (path: string, ...places: string[]) =>
  edit(path, ...places.map((text): [string, string] => [text, text.replace("takeOff", "applyDiscount")]));

function writeWithTest(name: string, code: string, exported: string, title: string, assertion: string): Reply {
  const test = `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${exported} } from "../src/${name}.js";

test("${title}", () => assert.equal(${assertion}));
`;
  return together(
    call("write", { path: `src/${name}.js`, content: code }),
    call("write", { path: `test/${name}.test.js`, content: test }),
  );
}

/** The text of the request's last message, which is a prompt, a check's failure or the results of tools. */
function latest({ body, results }: Request): string {
  const { content } = body.messages.at(-1);
  const texts = typeof content === "string" ? [content] : content.map(({ text }) => text ?? "");
  return [...results.map(({ text }) => text), ...texts].join("\n");
}

/** Replies only if no tool just failed, and what the model was just sent holds `evidence`. */
function given(evidence: string, reply: Reply | string): Step {
  return (request) => {
    if (request.results.some(({ isError }) => isError) || !latest(request).includes(evidence))
      throw new Error(`The script expected "${evidence}", so it stops here. It got: ${latest(request)}`);
    return typeof reply === "string" ? { text: reply } : reply;
  };
}

/** The answer to one prompt. */
interface Scene {
  /** Words of the prompt that starts it. */
  cue: string;
  main: Step[];
  /** Each worker's steps, under words of its task or the name of its model. */
  workers: Record<string, Step[]>;
}

const SCENES: Scene[] = [
  {
    cue: FIX,
    main: [handOff("write", { tier: "medium" })],
    workers: {
      standard: [
        call("semble_search", { query: "bulkPercent" }),
        given("quantity > discount", together(edit(DISCOUNTS, ["quantity > d", "quantity >= d"]), bash("npm test"))),
        given("pass 4", "Fixed: the bulk discount started one item too late. All 4 tests pass."),
      ],
    },
  },
  {
    cue: CORRECT,
    main: [handOff("write", { tier: "medium" })],
    workers: {
      standard: [
        edit(DISCOUNTS, ["at least `quantity`", "`quantity` or more"]),
        given(DISCOUNTS, "The comment now says so."),
      ],
    },
  },
  {
    cue: FEATURES,
    main: [handOff("read", { tier: "medium" })],
    workers: {
      standard: [
        call("read", { path: ORDER }),
        given(
          "takeOff",
          `1. Coupons: add \`withCoupon\` in ${COUPONS}, with a test.
2. Gift wrapping: add \`wrappingFee\` in src/wrapping.js, with a test.

The steps share no file, so two workers can do them side by side.`,
        ),
      ],
    },
  },
  {
    cue: "I approve that plan",
    main: [
      together(
        spawn("write", "Step 1: coupons", { tier: "medium" }),
        spawn("write", "Step 2: gift wrapping", { tier: "medium" }),
      ),
      given("Check passed", "Coupons and gift wrapping are in, and the check passes."),
    ],
    workers: {
      "Step 1": [
        writeWithTest("coupons", COUPONS_CODE, "withCoupon", "TEA10 takes 10% off", 'withCoupon(1000, "TEA10"), 900'),
        given(COUPONS, "Added `withCoupon` and its test."),
      ],
      "Step 2": [
        writeWithTest("wrapping", WRAPPING_CODE, "wrappingFee", "each item is wrapped", "wrappingFee(2), 300"),
        given("src/wrapping.js", "Added `wrappingFee` and its test."),
      ],
    },
  },
  {
    cue: RENAME,
    main: [handOff("write", { tier: "low" })],
    workers: {
      // It never searches, so it finds the uses one failure at a time, and runs out of tries.
      cheap: [
        renameIn(DISCOUNTS, "function takeOff"),
        given(DISCOUNTS, "Renamed the function."),
        given("takeOff", renameIn(ORDER, "takeOff }")),
        given(ORDER, "Renamed the import."),
        given("takeOff", renameIn(ORDER, "takeOff(")),
        given(ORDER, "Renamed the call."),
      ],
      standard: [
        call("semble_search", { query: "takeOff" }),
        given(COUPONS, renameIn(COUPONS, "takeOff }", "takeOff(")),
        given(COUPONS, `Renamed it. The last uses were in ${COUPONS}.`),
      ],
    },
  },
];

/** `/review` starts its worker without asking the main session. */
const REVIEW = given(
  "PERCENT_OFF[code] ?? 0",
  `1. ${COUPONS}:5: a mistyped code is ignored without a word, so the customer pays the full price.`,
);

const UNKNOWN = `I am only a script, and I have no answer to that. I know these lines, in this order:

${DAY.map((line) => `- \`${line}\``).join("\n")}`;

/** Letter case, spaces and punctuation do not matter to a prompt that is typed by hand. */
const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, "");

export function demoScript(): Script {
  let scene: Scene | undefined;
  const played = new Map<Step[], number>();

  function nextOf(steps: Step[] | undefined): Step {
    const index = played.get(steps) ?? 0;
    played.set(steps, index + 1);
    if (!steps?.[index]) throw new Error("The script did not expect this request, so it stops here.");
    return steps[index];
  }

  function chooseStep(request: Request): Step {
    const { worker, model, results } = request;
    if (worker && /^review/i.test(worker.task)) return REVIEW;
    if (worker) {
      const parts = Object.entries(scene?.workers ?? {});
      return nextOf(parts.find(([name]) => name === model || worker.task.startsWith(name))?.[1]);
    }
    if (results.length === 0) {
      scene = SCENES.find(({ cue }) => lettersOf(latest(request)).includes(lettersOf(cue)));
      played.clear();
    }
    return scene ? nextOf(scene.main) : UNKNOWN;
  }

  return (request) => {
    const step = chooseStep(request);
    if (typeof step === "function") return step(request);
    return typeof step === "string" ? { text: step } : step;
  };
}
