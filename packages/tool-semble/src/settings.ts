const MAX_TIMEOUT_SECONDS = 3600;
export const DEFAULT_TOP_K = 5;
export const DEFAULT_MAX_MEGABYTES = 64;

export interface Settings {
  engine: "auto" | "cli" | "embedded";
  /** How long one call of the semble CLI may take. */
  timeoutSeconds: number;
  /** The most source text that the embedded engine holds. */
  maxMegabytes: number;
  grep: "smart" | "always" | "off";
  lineThreshold: number;
  /** One message for each variable whose value was replaced by its default. */
  problems: string[];
}

export function readSettings(env: NodeJS.ProcessEnv = process.env): Settings {
  const problems: string[] = [];

  function read<T>(name: string, fallback: T, expected: string, parse: (text: string) => T | undefined): T {
    const text = env[name]?.trim();
    const value = text ? parse(text.toLowerCase()) : fallback;
    if (value === undefined)
      problems.push(`${name} must be ${expected}, not ${JSON.stringify(text)}. Using ${fallback}.`);
    return value ?? fallback;
  }
  /** The first of the choices is the default. */
  const choose = <T extends string>(name: string, choices: [T, ...T[]]): T =>
    read<T>(name, choices[0], `one of ${choices.join(", ")}`, (text) => choices.find((choice) => choice === text));
  const count = (name: string, fallback: number, max = Number.POSITIVE_INFINITY): number =>
    read(name, fallback, `a whole number from 1${Number.isFinite(max) ? ` to ${max}` : ""}`, (text) =>
      /^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= max ? Number(text) : undefined,
    );

  const engine = choose("PI_SEMBLE_ENGINE", ["auto", "cli", "embedded"]);
  return {
    engine,
    // With no engine to fall back on, a long wait is better than no answer.
    timeoutSeconds: count("PI_SEMBLE_TIMEOUT", engine === "cli" ? 120 : 15, MAX_TIMEOUT_SECONDS),
    maxMegabytes: count("PI_SEMBLE_MAX_MB", DEFAULT_MAX_MEGABYTES),
    grep: choose("PI_SEMBLE_GREP", ["smart", "always", "off"]),
    lineThreshold: count("PI_SEMBLE_LINE_THRESHOLD", 300),
    problems,
  };
}
