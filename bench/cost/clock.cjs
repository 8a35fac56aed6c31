// Preloaded into pi. Its Date runs ahead of the real one by the milliseconds that the replay keeps in a file.
const { openSync, readSync } = require("node:fs");

const file = openSync(process.env.BENCH_CLOCK, "r");
const ahead = new Float64Array(1);
const realNow = Date.now;

Date.now = () => {
  readSync(file, ahead, 0, ahead.byteLength, 0);
  return realNow() + ahead[0];
};

// pi compares times from Date.now() with times from new Date().
globalThis.Date = new Proxy(Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [Date.now()], newTarget),
});
