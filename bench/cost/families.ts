// Each family's protocol, cache and prices, from its own documentation and pi's model data. The docs have the table.

export interface Family {
  /** What pi is told of the model, beside its prices. */
  model: { id: string; api?: string; compat?: object };
  /** Against the price of plain input. */
  rates: { input: number; read: number; write: number; output: number };
  minTokens: number;
  lifetimeSeconds: number;
  /**
   * Where it keeps a prefix. `marks`: at a request's marks. `ends`: there, and where a request ends.
   * `forks`: where a request ends, or parts from an earlier one. `anywhere`: after every block.
   */
  keeps: "marks" | "ends" | "forks" | "anywhere";
}

export const FAMILIES = {
  claude: {
    model: { id: "main" },
    rates: { input: 1, read: 0.05, write: 1.25, output: 5 },
    minTokens: 512,
    lifetimeSeconds: 300,
    keeps: "marks",
  },
  gpt: {
    model: { id: "gpt-6.2-sol", api: "openai-responses", compat: { supportsExplicitPromptCacheMode: true } },
    rates: { input: 1, read: 0.05, write: 1.25, output: 5 },
    minTokens: 1024,
    lifetimeSeconds: 1800,
    keeps: "ends",
  },
  gemini: {
    model: { id: "gemini-4-argon", api: "google-generative-ai" },
    rates: { input: 1, read: 0.05, write: 1, output: 5 },
    minTokens: 4096,
    lifetimeSeconds: 600,
    keeps: "anywhere",
  },
  deepseek: {
    model: {
      id: "deepseek-v4-pro",
      api: "openai-completions",
      compat: { thinkingFormat: "deepseek", requiresReasoningContentOnAssistantMessages: true },
    },
    rates: { input: 1, read: 1 / 30, write: 1, output: 3 },
    minTokens: 0,
    lifetimeSeconds: 3 * 3600,
    keeps: "forks",
  },
} satisfies Record<string, Family>;

export type FamilyName = keyof typeof FAMILIES;
