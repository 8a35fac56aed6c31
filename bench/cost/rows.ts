// The set-ups that are compared.
import { mergeContext } from "../../packages/session-subagent/src/config/schemas.ts";
import { ROOT } from "../../test/support/hosts.ts";
import type { Files } from "../../test/support/scratch.ts";
import type { FamilyName } from "./families.ts";
import { PEERS, peerFolder } from "./peers.ts";
import type { Project } from "./project.ts";

/** Named so that the default routing finds them. Their prices stand to each other as the real models' do. */
const TIERS = { "claude-opus-5-5": 5, "claude-sonnet-5-5": 2.5, "claude-haiku-5-5": 0.125 };

/** Dollars per million input tokens. */
export const priceOf = (model: string): number => TIERS[model] ?? 5;

const ROUTING_NOTE = `the default routing, with no model-routing.json. The prompts are filler with no telling word, so every one
gets the medium tier. A real trunk picks each tier itself, so a real session may save more or less.`;

export interface Row {
  name: string;
  extensions: string[];
  /** Files of pi's agent folder. */
  agent?: Files;
  env?: Record<string, string>;
  models?: string[];
  /** The default is Claude. */
  family?: FamilyName;
  /** pi's own cache warming is on, also while the user is idle. Only the new host has it. */
  warms?: boolean;
  /** An npm package to install first. Such a row runs only on request. */
  peer?: string;
  /** Changes the generated project before it is replayed. */
  prepare?: (project: Project) => Project;
  /** Printed under the tables. */
  note?: string;
}

export const isOurs = (row: Row): boolean => row.extensions.includes(ROOT);

/** `context` goes into subagent.json in each of our rows. */
export function listRows(context: object): Row[] {
  const ours = (name: string, changes: object = {}): Row => ({
    name,
    extensions: [ROOT],
    agent: { "subagent.json": { context: { ...context, ...changes } } },
  });
  const { openAiCache, ...settings } = mergeContext([context]);
  const switches = Object.entries(settings).filter(([, value]) => typeof value === "boolean");
  return [
    { name: "plain", extensions: [] },
    ours("ours"),
    ...switches.map(([key, isOn]) => ours(`${isOn ? "no" : "with"}-${key}`, { [key]: !isOn })),
    { ...ours("no-read-guard"), env: { PI_SEMBLE_LINE_THRESHOLD: "1000000000" } },
    { ...ours("routing"), models: Object.keys(TIERS), note: ROUTING_NOTE },
    { name: "plain-warming", extensions: [], warms: true },
    { ...ours("ours-warming"), warms: true },
    ...(["gpt", "gemini", "deepseek"] as const).flatMap((family) => [
      { name: `plain-${family}`, extensions: [], family },
      { ...ours(`ours-${family}`), family },
    ]),
    { ...ours(`gpt-${openAiCache ? "no" : "with"}-openAiCache`, { openAiCache: !openAiCache }), family: "gpt" },
    ...PEERS.map(({ name, version }) => ({ name, extensions: [peerFolder(name)], peer: `${name}@${version}` })),
  ];
}
