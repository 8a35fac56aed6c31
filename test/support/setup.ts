import { expect, onTestFinished, test } from "vitest";
import { ANY_HOST, type Host, NEW, PRODUCT } from "./hosts.ts";
import { createScratch, type ScratchOptions } from "./scratch.ts";

/**
 * A scratch set-up for one test, which also fails if pi sent a request that the real API would refuse. The old host starts
 * a quarter sooner on the new host's Node, so only `onOwnNode` and `BOTH_HOSTS=1` run it on the Node that runs the tests.
 */
export async function setUp(host: Host, { onOwnNode, ...options }: ScratchOptions & { onOwnNode?: boolean }) {
  const node = onOwnNode || process.env.BOTH_HOSTS ? host.node : NEW.node;
  const pi = await createScratch({ ...host, node }, { ...options, extensions: options.extensions ?? [PRODUCT] });
  onTestFinished(() => {
    pi.dispose();
    expect(pi.provider.problems).toEqual([]);
  });
  return pi;
}

const noTest = Object.assign(() => {}, { each: () => noTest, skipIf: () => noTest, runIf: () => noTest });

/** In a suite that runs on both hosts, `test` for behaviour in which they do not differ. */
export const testOnce = (host: Host) => (ANY_HOST.includes(host) ? test : noTest);
