// Preloaded into pi. Its Date and its cache warmers' timers follow the clock that time.ts keeps in a file.
const { openSync, readSync, writeSync } = require("node:fs");
const { promiseHooks } = require("node:v8");

const POLL_MS = 5;
const NEVER_MS = 2 ** 31 - 1;

const file = openSync(process.env.BENCH_CLOCK, "r+");
const slot = new Float64Array(1);
const real = { now: Date.now, setTimeout, clearTimeout };

function virtualNow() {
  readSync(file, slot, 0, slot.byteLength, 0);
  return slot[0];
}

// Date runs on between the clock's moves, since pi may spin on it. Each move takes up that lead, so it does not add up.
let [seen, ahead] = [0, 0];
Date.now = () => {
  const [now, virtual] = [real.now(), virtualNow()];
  if (virtual !== seen) [seen, ahead] = [virtual, Math.max(ahead, virtual - now)];
  return now + ahead;
};

// pi compares times from Date.now() with times from new Date().
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});

/** The warmers' timers, oldest first. All others stay on real time, so that no gap trips a watchdog or a timeout. */
const timers = new Map();
const isWarmer = (callback) => /this\.refresh\(run\)/.test(String(callback));

function publishNextDue() {
  const due = Math.min(...[...timers.values()].map((timer) => timer.due));
  writeSync(file, Float64Array.of(due), 0, slot.byteLength, slot.byteLength);
}

/** The callback drops the promise of its refresh, which is the first that it makes. */
function runToEnd(callback) {
  let first;
  const stop = promiseHooks.onInit((promise) => {
    first ??= promise;
  });
  callback();
  stop();
  return first;
}

/** One at a time. A timer counts as due until its refresh has ended, and the replay holds the clock that long. */
async function fireDue() {
  for (const [handle, { due, callback }] of timers) {
    if (due > virtualNow()) continue;
    await runToEnd(callback);
    clearTimeout(handle);
  }
  real.setTimeout(fireDue, POLL_MS).unref();
}

let isPolling = false;
globalThis.setTimeout = new Proxy(setTimeout, {
  apply(target, self, args) {
    const [callback, delay] = args;
    if (!isWarmer(callback)) return Reflect.apply(target, self, args);
    const handle = target(() => {}, NEVER_MS);
    // pi takes the real milliseconds that have just passed off the delay.
    timers.set(handle, { due: virtualNow() + Math.ceil(delay / 1000) * 1000, callback });
    publishNextDue();
    if (!isPolling) target(fireDue, POLL_MS).unref();
    isPolling = true;
    return handle;
  },
});

globalThis.clearTimeout = (handle) => {
  if (timers.delete(handle)) publishNextDue();
  real.clearTimeout(handle);
};
