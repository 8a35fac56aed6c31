// When a batch of masking pays for the cache that it breaks.
import type { Api, Model } from "@mariozechner/pi-ai";

export const MIN_STEPS_APART = 10;

/** Anthropic's, against the input price. They stand in for a model with no prices. */
const DEFAULT_RATIOS = { read: 0.1, write: 1.25 };

export interface Situation {
  /** The tokens that the batch would take out of every later request. */
  saving: number;
  /** The sum, over those tokens, of the requests that have carried each since it could have been masked. */
  waste: number;
  /** The tokens that would have to be cached again. */
  rewrite: number;
  /** The steps that the session has taken. It is expected to take about as many again. */
  steps: number;
}

function ratiosOf({ input, cacheRead, cacheWrite }: Model<Api>["cost"]): typeof DEFAULT_RATIOS {
  if (!(input > 0)) return DEFAULT_RATIOS;
  return { read: (cacheRead || input) / input, write: (cacheWrite || input) / input };
}

/**
 * Waiting makes batches rarer, and carrying old text dearer. The sum is least when the two costs are equal.
 * A batch must also earn its price back in the steps that are likely to be left.
 */
export function paysToMask({ saving, waste, rewrite, steps }: Situation, prices: Model<Api>["cost"]): boolean {
  const { read, write } = ratiosOf(prices);
  const price = rewrite * (write - read);
  return (
    waste * read >= price * Number(process.env.K1 ?? 1) && saving * read * steps * Number(process.env.K2 ?? 1) >= price
  );
}
