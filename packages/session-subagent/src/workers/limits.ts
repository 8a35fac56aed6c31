// Limits on steps, dollars and time. A round shares one budget with the workers that it spawns.
import type { Limits } from "../contract.ts";

/** The share of a limit that is kept for the report. */
const RESERVE = 0.1;
const MINUTE_MS = 60_000;

interface Spent {
  steps: number;
  dollars: number;
  minutes: number;
  /** What the latest step cost. The next costs about as much. */
  stepDollars: number;
}

const describe = (limits: Limits, name: "steps" | "dollars" | "minutes"): string =>
  `limit of ${name === "dollars" ? `$${limits.dollars}` : `${limits[name]} ${name}`}`;

/** Describes the first limit that has been reached, if any. */
export function findReached(spent: Spent, limits: Limits): string | undefined {
  const name = (["steps", "dollars", "minutes"] as const).find((key) => spent[key] >= limits[key]);
  return name && describe(limits, name);
}

/** Describes the first limit that is so near that the worker should report now, if any. */
export function findNear(spent: Spent, limits: Limits): string | undefined {
  return findReached(
    {
      ...spent,
      steps: spent.steps + Math.max(1, Math.floor(limits.steps * RESERVE)),
      dollars: spent.dollars + Math.max(2 * spent.stepDollars, limits.dollars * RESERVE),
      minutes: spent.minutes + limits.minutes * RESERVE,
    },
    limits,
  );
}

export class Budget {
  readonly limits: Limits;
  private readonly timeUp = new AbortController();
  private readonly used = { steps: 0, dollars: 0, stepDollars: 0 };
  private pastMs = 0;
  private runningSince?: number;
  private timer?: NodeJS.Timeout;
  private isOpen = false;
  private dialogs = 0;

  constructor(limits: Limits) {
    this.limits = limits;
  }

  /** Aborted when the time is up. The other limits are checked between steps. */
  get signal(): AbortSignal {
    return this.timeUp.signal;
  }

  get isPaused(): boolean {
    return this.dialogs > 0;
  }

  get spent(): Spent {
    return { ...this.used, minutes: this.elapsedMs() / MINUTE_MS };
  }

  countStep(): void {
    this.used.steps++;
  }

  charge(dollars: number): void {
    this.used.dollars += dollars;
    if (dollars > 0) this.used.stepDollars = dollars;
  }

  /** The clock runs only while `work` does, so time in the queue does not count. */
  async time<T>(work: () => Promise<T>): Promise<T> {
    this.isOpen = true;
    this.setClock();
    return work().finally(() => {
      this.isOpen = false;
      this.setClock();
    });
  }

  /** Stops the clock until the user has answered. */
  pause<T>(dialog: Promise<T>): Promise<T> {
    this.dialogs++;
    this.setClock();
    return dialog.finally(() => {
      this.dialogs--;
      this.setClock();
    });
  }

  private elapsedMs(): number {
    return this.pastMs + (this.runningSince === undefined ? 0 : performance.now() - this.runningSince);
  }

  private setClock(): void {
    this.pastMs = this.elapsedMs();
    this.runningSince = undefined;
    clearTimeout(this.timer);
    if (!this.isOpen || this.isPaused) return;
    this.runningSince = performance.now();
    const cause = `at its ${describe(this.limits, "minutes")}`;
    this.timer = setTimeout(() => this.timeUp.abort(cause), this.limits.minutes * MINUTE_MS - this.pastMs);
  }
}
