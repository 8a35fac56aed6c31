// The replay's side of virtual time. clock.cjs is pi's.
import { readFileSync, writeFileSync } from "node:fs";

/** `file` holds two times, in epoch milliseconds: the present, and when pi's next cache warmer is due. */
export function createClock(file: string) {
  const start = Date.now();
  let now = start;
  writeFileSync(file, Float64Array.of(now, Number.NaN));
  const nextDue = (): number => new Float64Array(Uint8Array.from(readFileSync(file)).buffer)[1];

  function moveTo(time: number): void {
    now = time;
    writeFileSync(file, Float64Array.of(now), { flag: "r+" });
  }

  return {
    seconds: (): number => (now - start) / 1000,
    hasSeenWarmer: (): boolean => !Number.isNaN(nextDue()),
    /** Stops wherever a warmer is due, until pi has sent its refresh or decided against it. */
    async pass(seconds: number, waitUntil: (isReady: () => boolean) => Promise<void>): Promise<void> {
      const end = now + seconds * 1000;
      for (let due = nextDue(); due <= end; due = nextDue()) {
        moveTo(due);
        await waitUntil(() => nextDue() > now);
      }
      moveTo(end);
    },
  };
}
