import fc from "fast-check";
import { expect, test } from "vitest";
import { textOf } from "../src/text/content.ts";
import { estimateTokens } from "../src/text/tokens.ts";
import { fitQuotes } from "../src/workers/briefing/quotes.ts";

const prose = (tokens) => "abc ".repeat(tokens).trim();
const asked = (text, images = []) => ({ isUsers: true, label: "User: ", text, images });
const answered = (text) => ({ isUsers: false, label: "Main session: ", text, images: [] });

function fit(older, recent = [], window = 200_000, more = {}) {
  const saved = [];
  const save = (text) => `/saved/${saved.includes(text) ? saved.indexOf(text) : saved.push(text) - 1}.txt`;
  const blocks = fitQuotes(older, recent, { room: window / 2, words: window / 4, budget: 2000, save, ...more });
  return { blocks, text: textOf(blocks), saved };
}

test("whatever the sizes, a short message is whole, an answer is whole or saved, and the window holds", () => {
  const exchange = fc.tuple(fc.integer({ min: 1, max: 6000 }), fc.integer({ min: 1, max: 3000 }));
  const window = fc.constantFrom(32_000, 200_000);
  const property = fc.property(fc.array(exchange, { maxLength: 40, size: "max" }), window, (sizes, tokens) => {
    const rest = sizes.flatMap(([a, b], n) => [asked(`${prose(a)} R${n}.`), answered(`A${n}. ${prose(b)} Z${n}.`)]);
    const { text, saved } = fit([asked("No toques vendor/."), ...rest], [], tokens);
    expect(text).toMatch(/^User: No toques vendor\/\./);
    expect(estimateTokens(text)).toBeLessThan(tokens / 4 + 4500);
    for (const [n] of sizes.entries()) {
      expect(text).toContain(` R${n}.`);
      const answer = rest[2 * n + 1].text;
      if (!text.includes(answer)) expect(text).not.toMatch(new RegExp(`[AZ]${n}\\.`));
    }
    for (const quote of rest) expect([text, ...saved].some((one) => one.includes(quote.text))).toBe(true);
  });
  fc.assert(property, { seed: 7, numRuns: 50 });
});

test("an older message is cut past 2,000 tokens, and a recent one only by the window", () => {
  const [fits, long] = [asked(prose(2000)), asked(`Start ${prose(9000)} end`)];
  expect(fit([fits], [long]).saved).toEqual([]);
  const { text, saved } = fit([long]);
  expect(text).toMatch(/^User: Start .* end\n\[Cut\. Full text: \/saved\/0\.txt]$/s);
  expect([estimateTokens(text) < 2050, saved]).toEqual([true, [long.text]]);
  expect(fit([long], [], 200_000, { budget: 100_000 }).saved).toEqual([]);

  let cuts = 0;
  const small = fit([asked("Tabs.")], [answered(prose(9000)), asked("Go.")], 8000, { onCut: () => cuts++ });
  expect([small.text, cuts]).toEqual([
    "User: Tabs.\nMain session: [Left out: 9004 tokens in /saved/0.txt]\nUser: Go.",
    1,
  ]);
});

test("past a quarter of the window, images go first, and then the oldest messages, for a path", () => {
  const shots = Array.from({ length: 10 }, (_, n) => asked(`Shot ${n}`, [{ type: "image" }]));
  const imagesIn = ({ blocks }) => blocks.filter(({ type }) => type === "image").length;
  expect([imagesIn(fit(shots)), imagesIn(fit(shots, [], 32_000))]).toEqual([10, 0]);
  expect(fit(shots, [], 32_000).text).toMatch(/^User: Shot 0\n\[Images left out: 1]/);

  const many = Array.from({ length: 500 }, (_, n) => [asked(`R${n}. ${prose(50)}`), answered(prose(300))]).flat();
  const { text, saved } = fit(many, [], 32_000);
  expect(estimateTokens(text)).toSatisfy((tokens) => tokens > 7900 && tokens < 10_500);
  expect(text).toMatch(/instructions of the user's\. Read them: \d+ tokens in \/saved\/0\.txt.*R499\./s);
  expect(saved).toEqual([expect.stringMatching(/^User: R0\./)]);
});

test("a longer conversation starts with the shorter one, until its answers outgrow their budget", () => {
  const quotes = Array.from({ length: 20 }, (_, n) => [asked(`R${n}`), answered(`${n} ${prose(300)}`)]).flat();
  const texts = Array.from({ length: 20 }, (_, n) => fit(quotes.slice(0, 2 * n), quotes.slice(2 * n, 2 * n + 2)).text);
  expect(texts.flatMap((text, n) => (text.startsWith(texts[n - 1] ?? "") ? [] : n))).toEqual([7, 14]);
});
