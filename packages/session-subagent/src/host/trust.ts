// What pi has decided about a project's trust, and the file in which it keeps the user's answers.
// pi 0.73 has no notion of trust. There we read and write the same file, so that an answer holds on both versions.

import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type * as New from "@earendil-works/pi-coding-agent";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import * as running from "@mariozechner/pi-coding-agent";
import { writeWhole } from "./files.ts";
import { lockKey, realPath } from "./paths.ts";

export type Trust = "trusted" | "refused" | "undecided";

// pi 1.x supplies its own module under the old name.
const newPi = "ProjectTrustStore" in running ? (running as unknown as typeof New) : undefined;

/** If not, pi runs a project's extensions whatever the user answers. */
export const piHeedsTrust = newPi !== undefined;

export const trustFile = (): string => join(running.getAgentDir(), "trust.json");

type Answers = Record<string, boolean | null>;

/** Accepts exactly what pi 1.x does, so that the two cannot disagree. */
function readAnswers(): Answers {
  const file = trustFile();
  try {
    const answers: unknown = existsSync(file) ? JSON.parse(new TextDecoder().decode(readFileSync(file))) : {};
    const isObject = typeof answers === "object" && answers !== null && !Array.isArray(answers);
    if (isObject && Object.values(answers).every((one) => one === null || typeof one === "boolean"))
      return answers as Answers;
    throw new Error("it must be one object that gives each folder true or false");
  } catch (error) {
    throw new Error(`${file} cannot be read: ${(error as Error).message}`);
  }
}

/** pi ignores the letter case of a folder only on Windows. */
const isSameFolder = (a: string, b: string): boolean =>
  process.platform === "win32" ? lockKey(a) === lockKey(b) : a === b;

/** An answer covers the folders inside, and the nearest wins. */
function findAnswer(answers: Answers, folder: string): boolean | null {
  const answer = Object.entries(answers).find(([key, value]) => value !== null && isSameFolder(key, folder))?.[1];
  return answer ?? (dirname(folder) === folder ? null : findAnswer(answers, dirname(folder)));
}

const oldStore: Pick<New.ProjectTrustStore, "get" | "set"> = {
  get: (folder) => findAnswer(readAnswers(), realPath(folder)),
  set(folder, answer) {
    const key = realPath(folder);
    const others = Object.entries(readAnswers()).filter(([other]) => !isSameFolder(other, key));
    const answers = Object.fromEntries([...others, [key, answer]]);
    // Through any link, so that one into a folder of dotfiles stays a link.
    writeWhole(realPath(trustFile()), `${JSON.stringify(answers, null, 2)}\n`);
  },
};

const openStore = (): typeof oldStore => (newPi ? new newPi.ProjectTrustStore(running.getAgentDir()) : oldStore);

const ANSWERED = Symbol.for("pi-subagent.trust-answers");

/** The answers given since pi started. pi itself only sees them at its next start, and `/reload` replaces this module. */
function answeredInThisRun(): Map<string, boolean> {
  const shared = globalThis as { [ANSWERED]?: Map<string, boolean> };
  shared[ANSWERED] ??= new Map();
  return shared[ANSWERED];
}

const asTrust = (isTrusted: boolean): Trust => (isTrusted ? "trusted" : "refused");

/** The stored answer or, failing that, `defaultProjectTrust`, which counts only in the user's own settings. */
function readStandingTrust(folder: string): Trust {
  const stored = openStore().get(folder);
  if (stored !== null) return asTrust(stored);
  const agentDir = running.getAgentDir();
  // The old types lack the key.
  const { defaultProjectTrust } = running.SettingsManager.create(agentDir, agentDir).getGlobalSettings() as {
    defaultProjectTrust?: unknown;
  };
  return defaultProjectTrust === "always" ? "trusted" : defaultProjectTrust === "never" ? "refused" : "undecided";
}

/** `folder` is the one that pi runs in, or one above it. Throws if the stored answers cannot be read. */
export function readTrust(ctx: ExtensionContext, folder: string): Trust {
  const answered = answeredInThisRun().get(folder);
  if (answered !== undefined) return asTrust(answered);
  if (!newPi) return readStandingTrust(folder);

  // No context tells of --approve and --no-approve, so pi's own parser reads the arguments again.
  const flag = newPi.parseArgs(process.argv.slice(2)).projectTrustOverride;
  if (flag !== undefined) return asTrust(flag);
  // The object is this host's own, and only its declared type is the old host's.
  const newCtx = ctx as unknown as New.ExtensionContext;
  // pi decides only about a folder with settings, extensions or skills for pi itself, and calls any other trusted.
  const hasPiDecided = newPi.hasTrustRequiringProjectResources(ctx.cwd);
  if (newCtx.isProjectTrusted()) return hasPiDecided && folder === ctx.cwd ? "trusted" : readStandingTrust(folder);
  // pi can only ask in the terminal. Elsewhere it refuses without asking.
  const wasNobodyAsked = hasPiDecided && newCtx.mode !== "tui" && readStandingTrust(ctx.cwd) === "undecided";
  return wasNobodyAsked ? "undecided" : "refused";
}

/** Holds until pi ends. */
export function answerForThisRun(folder: string, isTrusted: boolean): void {
  answeredInThisRun().set(folder, isTrusted);
}

/** `folders` are a folder and then some inside it, any of which may have a contrary answer of its own. */
export function storeAnswer(folders: string[], isTrusted: boolean): void {
  const store = openStore();
  for (const folder of folders) if (store.get(folder) !== isTrusted) store.set(folder, isTrusted);
}
