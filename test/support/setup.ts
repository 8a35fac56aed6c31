import { expect, onTestFinished, test } from "vitest";
import { ANY_HOST, type Host, PRODUCT } from "./hosts.ts";
import { createScratch, type ScratchOptions } from "./scratch.ts";

/** A scratch set-up for one test, which also fails if pi sent a request that the real API would refuse. */
export async function setUp(host: Host, options: ScratchOptions) {
  const pi = await createScratch(host, { ...options, extensions: options.extensions ?? [PRODUCT] });
  onTestFinished(() => {
    pi.dispose();
    expect(pi.provider.problems).toEqual([]);
  });
  return pi;
}

const noTest = Object.assign(() => {}, { each: () => noTest, skipIf: () => noTest, runIf: () => noTest });

/** In a suite that runs on both hosts, `test` for behaviour in which they do not differ. */
export const testOnce = (host: Host) => (ANY_HOST.includes(host) ? test : noTest);
