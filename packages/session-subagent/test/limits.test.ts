import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeSafety } from "../src/config/merge.ts";
import { DEFAULT_LIMITS } from "../src/config/schemas.ts";
import { estimateTokens } from "../src/text/tokens.ts";
import { involvesImage, isProvidersFault } from "../src/workers/models.ts";
import { shortenReport } from "../src/workers/report.ts";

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

test.each([
  [{ errorMessage: '429 {"type":"rate_limit_error"}' }, true],
  [{ errorMessage: "400 You're out of extra usage" }, true],
  [{ errorMessage: "400 Model names are case sensitive" }, true],
  [{ errorMessage: "terminated" }, true],
  [{ stopReason: "aborted" }, true, "no answer for 5 minutes"],
  [{ errorMessage: "400 prompt is too long: 429001 tokens" }, false],
  [{ errorMessage: "Provider finish_reason: content_filter" }, false],
  [{ errorMessage: "I cannot help with that.", rawStopReason: "refusal" }, false],
  [{ stopReason: "aborted" }, false, "an extension ended it before its report"],
  [{ stopReason: "toolUse" }, false, "no answer for 5 minutes"],
])("%j leads to the next model: %s", (response, verdict, failure = response.errorMessage) => {
  expect(isProvidersFault(failure, { stopReason: "error", ...response })).toBe(verdict);
});

test("a path to an image needs eyes, and a glob does not", () => {
  const asked = (content) => [{ role: "user", content }];
  expect(involvesImage("Fix it", asked("See /tmp/shot.PNG"))).toBe(true);
  expect(involvesImage("Fix it", asked([{ type: "image" }]))).toBe(true);
  expect(involvesImage("Ignore *.png files", asked("Hello"))).toBe(false);
});
