import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_LIMITS } from "../src/config/schemas.ts";
import { mergeSafety } from "../src/config/settings.ts";
import { estimateTokens } from "../src/text/tokens.ts";
import { boundQuotes, sizeOfQuote } from "../src/worker/inherit.ts";
import { shortenReport } from "../src/worker/report.ts";
import { involvesImage, lacksAccess } from "../src/worker/run.ts";

const SEED = { seed: 4, numRuns: 200 };
const save = () => "/full.txt";
const merge = (user, project) =>
  mergeSafety([
    { file: "user.json", scope: "user", value: user },
    { file: "project.json", scope: "project", value: project },
  ]);

test("a project never loosens what guards the user", () => {
  const optional = { requiredKeys: [] };
  const file = fc.record(
    {
      limits: fc.record(
        { steps: fc.integer({ min: 1, max: 999 }), dollars: fc.integer({ min: 1, max: 99 }) },
        optional,
      ),
      readOnly: fc.constantFrom("auto", "sandbox", "commands", "prompt"),
      sandboxNetwork: fc.boolean(),
      excludeExtensions: fc.constant(["gate"]),
    },
    optional,
  );
  fc.assert(
    fc.property(file, file, (user, project) => {
      const { safety } = merge(user, project);
      for (const key of ["steps", "dollars"]) {
        expect(safety.limits[key]).toBe(
          Math.min(user.limits?.[key] ?? DEFAULT_LIMITS[key], project.limits?.[key] ?? 1e9),
        );
      }
      expect(safety.readOnly.value).toContain(user.readOnly ?? "auto");
      expect(safety.sandboxNetwork).toBe(user.sandboxNetwork === true && project.sandboxNetwork !== false);
      expect(safety.excludeExtensions).toEqual(user.excludeExtensions ?? []);
    }),
    SEED,
  );
  expect(merge({}, { readOnly: "prompt" }).problems).toEqual([expect.stringContaining('project.json: "readOnly"')]);
  expect(merge({ readOnly: "prompt" }, { readOnly: "sandbox" }).safety.readOnly.value).toContain("sandbox");
});

test("a report of any shape comes out near 2,000 tokens, and loses its risks last", () => {
  const body = fc.tuple(fc.constantFrom("word ", "发现", "😀", "line\n"), fc.nat(4000)).map(([s, n]) => s.repeat(n));
  fc.assert(
    fc.property(body, body, body, (conclusion, findings, next) => {
      const risks = `## Risks\n${"risk ".repeat(500)}\n## Open Questions\nWhich one?\n`;
      const short = shortenReport(
        `## Conclusion\n${conclusion}\n## Findings\n${findings}\n${risks}Next Steps: ${next}`,
        save,
      );
      expect(estimateTokens(short)).toBeLessThan(2150);
      expect(short).toContain(risks);
      expect(short.isWellFormed()).toBe(true);
    }),
    SEED,
  );
  expect(estimateTokens(shortenReport("## Risks\nx\n".repeat(9000), save))).toBeLessThan(2150);
});

test("inherited quotes stay near their budget, and the user's rules outlast the assistant's prose", () => {
  const prose = (words) => "Some plain words. ".repeat(words);
  const exchange = fc.tuple(fc.integer({ min: 1, max: 900 }), fc.integer({ min: 1, max: 900 }));
  fc.assert(
    fc.property(fc.array(exchange, { minLength: 3, maxLength: 30 }), (sizes) => {
      const quotes = sizes.flatMap(([asked, answered], index) => [
        {
          source: "user",
          images: [],
          text: `R${index} ${prose(asked)}${index === 1 ? "Never edit a.lock. " : ""}${prose(asked)}`,
        },
        { source: "assistant", images: [], text: prose(answered) },
      ]);
      const kept = boundQuotes(quotes, 4000, save);
      const text = kept.map((quote) => quote?.text).join();
      expect(kept.reduce((sum, quote) => sum + (quote ? sizeOfQuote(quote) : 0), 0)).toBeLessThan(4300);
      for (const part of ["R0 ", "Never edit a.lock.", `R${sizes.length - 1} `]) expect(text).toContain(part);
      for (const [index, quote] of kept.entries()) {
        if (quote && quote !== quotes[index]) expect(quote.text).toContain("/full.txt");
      }
    }),
    SEED,
  );
});

test.each([
  ['429 {"type":"rate_limit_error"}', true],
  ["400 Your credit balance is too low", true],
  ["You have hit your ChatGPT usage limit", true],
  ["No API key found for openai", true],
  ["400 prompt is too long: 429001 tokens", false],
  ["terminated", false],
])("%s leads to the next model: %s", (cause, verdict) => expect(lacksAccess(cause)).toBe(verdict));

test("a path to an image needs eyes, and a glob does not", () => {
  const asked = (content) => [{ role: "user", content }];
  expect(involvesImage("Fix it", asked("See /tmp/shot.PNG"))).toBe(true);
  expect(involvesImage("Fix it", asked([{ type: "image" }]))).toBe(true);
  expect(involvesImage("Ignore *.png files", asked("Hello"))).toBe(false);
});
