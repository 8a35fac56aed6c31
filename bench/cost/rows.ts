// The set-ups that are compared.
import { mergeContext } from "../../packages/session-subagent/src/config/context.ts";
import { ROOT } from "../../test/support/hosts.ts";
import type { Files } from "../../test/support/scratch.ts";
import { PEERS, peerFolder } from "./peers.ts";

/** Dollars per million input tokens. */
export const PRICES: Record<string, number> = { main: 5, medium: 3, low: 1 };

const ROUTING_NOTE = `the trunk and the high tier cost $${PRICES.main} per million input tokens, medium $${PRICES.medium} and low $${PRICES.low}.
The tasks are filler with no telling word, so each runs on the default tier, medium.`;

export interface Row {
  name: string;
  extensions: string[];
  /** Files of pi's agent folder. */
  agent?: Files;
  env?: Record<string, string>;
  models?: string[];
  neverExpires?: boolean;
  /** An npm package to install first. Such a row runs only on request. */
  peer?: string;
  /** Printed under the tables. */
  note?: string;
}

export const isOurs = (row: Row): boolean => row.extensions.includes(ROOT);

/** `context` goes into subagent.json in each of our rows. */
export function listRows(context: object): Row[] {
  const ours = (name: string, changes: object = {}, files: Files = {}): Row => ({
    name,
    extensions: [ROOT],
    agent: { "subagent.json": { context: { ...context, ...changes } }, ...files },
  });
  // The replay speaks Anthropic's protocol.
  const { openAiCache: _, ...settings } = mergeContext([context]);
  const switches = Object.entries(settings).filter(([, value]) => typeof value === "boolean");
  const routing = { high: "scripted/main", medium: "scripted/medium", low: "scripted/low" };
  return [
    { name: "plain", extensions: [] },
    ours("ours"),
    ...switches.map(([key, isOn]) => ours(`${isOn ? "no" : "with"}-${key}`, { [key]: !isOn })),
    { ...ours("no-read-guard"), env: { PI_SEMBLE_LINE_THRESHOLD: "1000000000" } },
    { ...ours("routing", {}, { "model-routing.json": routing }), models: Object.keys(PRICES), note: ROUTING_NOTE },
    { name: "plain-warm", extensions: [], neverExpires: true },
    { ...ours("ours-warm"), neverExpires: true },
    ...PEERS.map(({ name, version }) => ({ name, extensions: [peerFolder(name)], peer: `${name}@${version}` })),
  ];
}
