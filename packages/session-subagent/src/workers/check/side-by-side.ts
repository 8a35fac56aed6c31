// Knows which of the trunk's writing workers have overlapped. A check cannot tell their work apart, so they get one together.

export class SideBySide {
  /** The rounds that have not reported yet, each with whether another has run at the same time. */
  private readonly working = new Map<object, boolean>();
  private readonly dueChecks = new Set<string>();

  enter(round: object): void {
    this.working.set(round, false);
    if (this.working.size > 1) for (const one of this.working.keys()) this.working.set(one, true);
  }

  /** Call it as the round reports. Returns whether another has run beside it. */
  leave(round: object): boolean {
    const hasOverlapped = this.working.get(round) === true;
    this.working.delete(round);
    return hasOverlapped;
  }

  /** Adds the check of a round that has just left. The last round to leave gets them all, and any other gets undefined. */
  takeDue(own: string | undefined): string[] | undefined {
    if (own) this.dueChecks.add(own);
    if (this.working.size > 0) return undefined;
    const due = [...this.dueChecks];
    this.dueChecks.clear();
    return due;
  }
}
