// Splits a shell command into stages, its single programs, and finds each one's exit status. The statuses come from
// the notes that trace.ts has bash take.

import { resolve } from "node:path";
import { type Command, type CommandNode, parse, type SyntaxNode } from "unbash";
import { isTestRunner, onlyLooks } from "./programs.ts";
import { MAX_NOTES, type Note } from "./trace.ts";

/** An exit code, or a word if the shell gave none. */
export type Status = number | "timed out" | "killed" | "failed";

export interface Stage {
  /** Its text. Redirections are left out, so that `pytest > log` and `pytest` are the same command. */
  command: string;
  /** Where it ran. */
  folder: string;
  /** Missing if the shell did not tell. */
  status?: Status;
  /**
   * Judged by the program's name. A program that only looks counts as `other` if its output goes to a file, since that
   * write can fail.
   */
  role: "looks" | "test" | "other";
  /** It may have changed files. */
  mayWrite: boolean;
  /** When it began, on the clock that stamps files. Missing if the shell did not tell. */
  startedAt?: number;
  /** It ran in a shell that an extension supplies, perhaps on files that we cannot see. */
  isElsewhere?: boolean;
}

interface Pipeline {
  nodes: CommandNode[];
  /** It runs only if the one before it passed. */
  needsPrevious: boolean;
  /** Its status is not that of the command: it is negated, a condition, or in a branch or loop that may not run. */
  isIndirect: boolean;
  isBackground: boolean;
  /** It is inside a group or loop whose output goes to a file. */
  isRedirected: boolean;
}

/** Real commands are far shorter, unless they carry a file. Past this, only the last status is used. */
const MAX_PARSED = 1_000_000;

type Redirect = Command["redirects"][number];

const writesFile = (redirect: Redirect): boolean =>
  /^(>>?|>\||&>>?)$/.test(redirect.operator) &&
  "target" in redirect &&
  !/^\/dev\/(null|stdout|stderr)$/.test(redirect.target?.value ?? "");

/** The pipelines that the shell runs itself, in the order of the text. A subshell is one stage. */
function pipelinesIn(node: SyntaxNode | undefined, outer: Omit<Pipeline, "nodes">): Pipeline[] {
  const inTurn = (nodes: readonly (SyntaxNode | undefined)[], more = {}): Pipeline[] =>
    nodes.flatMap((one, at) => pipelinesIn(one, { ...outer, needsPrevious: at === 0 && outer.needsPrevious, ...more }));
  const indirectly = (...nodes: (SyntaxNode | undefined)[]): Pipeline[] => inTurn(nodes, { isIndirect: true });
  switch (node?.type) {
    case "Script":
    case "CompoundList":
      return inTurn(node.commands);
    case "Statement":
      return inTurn([node.command], node.background ? { isBackground: true } : {});
    case "AndOr":
      return node.commands.flatMap((one, at) => {
        const needsPrevious = at === 0 ? outer.needsPrevious : node.operators[at - 1] === "&&";
        // What follows `||` may never have run.
        return pipelinesIn(one, {
          ...outer,
          needsPrevious,
          isIndirect: outer.isIndirect || node.operators[at - 1] === "||",
        });
      });
    case "Pipeline": {
      const isIndirect = outer.isIndirect || node.prefixes.some(({ type }) => type === "Negation");
      return node.commands.length === 1
        ? inTurn(node.commands, { isIndirect })
        : [{ ...outer, isIndirect, nodes: [...node.commands] }];
    }
    case "Redirected":
      return inTurn([node.command], { isRedirected: outer.isRedirected || node.redirects.some(writesFile) });
    case "BraceGroup":
      return inTurn([node.body]);
    case "If":
      return indirectly(node.clause, node.then, ...node.elif.flatMap((one) => [one.clause, one.then]), node.else);
    case "While":
      return indirectly(node.clause, node.body);
    case "For":
    case "ArithmeticFor":
      return indirectly(node.body);
    case "Case":
      return indirectly(...node.items.map(({ body }) => body));
    case "Command":
    case "Subshell":
    case "TestCommand":
    case "ArithmeticCommand":
      return [{ ...outer, nodes: [node] }];
    default:
      return [];
  }
}

const TOP = { needsPrevious: false, isIndirect: false, isBackground: false, isRedirected: false };

const pipelinesOf = (command: string): Pipeline[] =>
  command.length > MAX_PARSED ? [] : pipelinesIn(parse(command), TOP);

const isSimple = (node: CommandNode): node is Command => node.type === "Command";

const wordsOf = ({ name, args }: Command): string[] =>
  [...(name ? [name] : []), ...args].map((word) => (word.type === "Word" ? word.value : word.text));

function textOf({ prefix, name, args, redirects }: Command): string {
  const words = [...prefix.filter((one) => one.type === "Assignment"), ...(name ? [name] : []), ...args];
  // A script that comes as a here-document is the command itself.
  const scripts = redirects.flatMap((one) => (one.type === "HereDoc" ? `<<${one.body.text}` : []));
  return [...words.map(({ text }) => text), ...scripts].join(" ");
}

function stageOf(node: Command, folder: string, isInRedirectedGroup: boolean): Stage {
  const [words, command] = [wordsOf(node), textOf(node)];
  if (isTestRunner(words)) return { command, folder, role: "test", mayWrite: true };
  if (!onlyLooks(words)) return { command, folder, role: "other", mayWrite: words[0] !== "cd" };
  // In `echo a > b`, the redirection is the point of the command.
  const targets = node.redirects.filter(writesFile).map((one) => ("target" in one ? one.target?.text : ""));
  if (targets.length > 0) return { command: [command, ...targets].join(" > "), folder, role: "other", mayWrite: true };
  return { command, folder, role: "looks", mayWrite: isInRedirectedGroup || /\$\(|`/.test(command) };
}

/**
 * Replaces each subshell that ends a pipeline with the pipelines inside it, since its status is that of the last of
 * them.
 */
function openSubshells(pipelines: Pipeline[]): Pipeline[] {
  return pipelines.flatMap((pipeline) => {
    const [node, ...others] = pipeline.nodes;
    return node?.type === "Subshell" && others.length === 0
      ? openSubshells(pipelinesIn(node.body, pipeline))
      : pipeline;
  });
}

function commandsIn(node: CommandNode): Command[] {
  if (isSimple(node)) return [node];
  const inner = pipelinesIn(node.type === "Subshell" ? node.body : node, TOP).flatMap(({ nodes }) => nodes);
  return inner.flatMap((one) => (one === node ? [] : commandsIn(one)));
}

/**
 * What one status tells of the pipelines that end in it. After `a && b`, 0 says that both passed, and any other status
 * that one of them failed, so the two then count as one command. Of any other stage it tells nothing.
 */
function byLastStatus(given: Pipeline[], startFolder: string, status?: Status): Stage[] {
  const pipelines = openSubshells(given);
  // The status belongs to the last chain of pipelines that `&&` joins.
  const chainStart = Math.max(
    0,
    pipelines.findLastIndex(({ needsPrevious }) => !needsPrevious),
  );
  const hasChainPassed =
    status === 0 && pipelines.slice(chainStart).every(({ isIndirect, isBackground }) => !isIndirect && !isBackground);

  const stages: Stage[] = [];
  /** The stages from which the status may have come. */
  const sources: Stage[] = [];
  let folder = startFolder;
  for (const [at, { nodes, isRedirected }] of pipelines.entries()) {
    for (const node of nodes) {
      const own = commandsIn(node).map((command) => stageOf(command, folder, isRedirected));
      const [isInChain, endsPipeline] = [at >= chainStart, node === nodes.at(-1)];
      stages.push(...own);
      if (isInChain && (endsPipeline || status === "timed out")) sources.push(...own);
      if (isInChain && endsPipeline && isSimple(node) && hasChainPassed) for (const stage of own) stage.status = 0;
      const [program, target] = isSimple(node) ? wordsOf(node) : [];
      if (program === "cd" && target) folder = resolve(folder, target);
    }
  }

  // In `cd web && pytest && ls`, the status is put down to pytest.
  const acting = sources.filter(({ role }) => role !== "looks");
  const suspects = acting.some(({ mayWrite }) => mayWrite) ? acting.filter(({ mayWrite }) => mayWrite) : acting;
  const last = suspects.at(-1) ?? sources.at(-1);
  if (!last || status === undefined) return stages;
  if (suspects.length <= 1)
    return status === 0 ? stages : stages.map((one) => (one === last ? { ...one, status } : one));
  if (status === 0 && !hasChainPassed) return stages;
  // The chain is noted when it passes too, so that its pass ends its earlier failure.
  const role = status !== 0 && suspects.some((one) => one.role === "test") ? "test" : "other";
  const command = suspects.map((one) => one.command).join(" && ");
  return [...stages, { ...last, command, status, role, mayWrite: false }];
}

/** What is compared to match one of bash's notes with a command in the script. */
interface Signature {
  text: string;
  /** The program and the number of its arguments. These stay the same where bash prints a word in its own way. */
  shape: string;
}

const signatureOf = (node?: CommandNode): Signature =>
  node && isSimple(node)
    ? {
        text: [node.name, ...node.args].map((word) => word?.text).join(" "),
        shape: `${node.name?.text} ${node.args.length}`,
      }
    : { text: "", shape: "" };

/**
 * Whether bash takes a note before this stage. It takes none for a subshell, or for a loop or group in a pipeline, and
 * `eval` hides what it runs.
 */
const isNoted = (node: CommandNode): boolean => isSimple(node) && node.name?.value !== "eval";

/** bash runs it without taking any note, so its statuses overwrite those of the pipeline before it. */
const isSilent = ({ nodes }: Pipeline): boolean =>
  nodes.every((node) => !isNoted(node) && (nodes.length > 1 || isSimple(node) || node.type === "Subshell"));

/** What ran between two of bash's notes. */
interface Stretch {
  /** The pipeline that bash noted at its start. Missing before the command's first one. */
  noted?: { pipeline: Pipeline; note: Note };
  /** The pipelines that may have run after that one, with no note. */
  silent: Pipeline[];
  /** The note that has the statuses. Missing if bash did not live to take it. */
  next?: Note;
}

/** Finds the pipeline that each note announces. `setUp` is the user's prefix: it leaves notes too, but is no stage. */
function findStretches(setUp: Pipeline[], own: Pipeline[], notes: Note[]): Stretch[] {
  const pipelines = [...setUp, ...own];
  const expected = pipelines.map(({ nodes }) => nodes.filter(isNoted).map(signatureOf));
  const texts = [...new Set(notes.map(({ command }) => command))];
  const signatures = new Map(texts.map((text) => [text, signatureOf(pipelinesOf(text)[0]?.nodes[0])]));

  /** The index of the pipeline whose notes begin at `at`, or -1. One from `position` on is likeliest, but a loop goes back. */
  function findPipeline(at: number, position: number): number {
    for (const key of ["text", "shape"] as const) {
      const fits = (wanted: Signature[]): boolean =>
        wanted.length > 0 &&
        wanted.every((one, offset) => signatures.get(notes[at + offset]?.command ?? "")?.[key] === one[key]);
      const ahead = expected.findIndex((wanted, index) => index >= position && fits(wanted));
      if (ahead >= 0) return ahead;
      const behind = expected.findLastIndex(
        (wanted, index) => (key === "text" || pipelines[index]?.isIndirect) && fits(wanted),
      );
      if (behind >= 0) return behind;
    }
    return -1;
  }

  function silentFrom(start: number): Pipeline[] {
    const end = pipelines.findIndex((one, at) => at >= start && !isSilent(one));
    return pipelines.slice(start, end < 0 ? undefined : end);
  }

  const stretches: Stretch[] = [];
  let [nextAt, position] = [0, 0];
  for (const [at, note] of notes.entries()) {
    if (at < nextAt) continue;
    const index = findPipeline(at, position);
    const pipeline = index >= setUp.length ? pipelines[index] : undefined;
    if (stretches.length === 0 && (pipeline || note.command === ""))
      stretches.push({ silent: silentFrom(setUp.length), next: note });
    // Each stage of a pipeline has a note of its own.
    nextAt = at + (expected[index]?.length ?? 1);
    if (index >= 0) position = index + 1;
    if (pipeline) stretches.push({ noted: { pipeline, note }, silent: silentFrom(position), next: notes[nextAt] });
  }
  return stretches.length > 0 ? stretches : [{ silent: silentFrom(setUp.length) }];
}

const exits = (pipeline?: Pipeline): boolean =>
  pipeline?.nodes.some((node) => isSimple(node) && node.name?.value === "exit") ?? false;

/** `status` is that of the whole command. */
function stagesIn({ noted, silent, next }: Stretch, cwd: string, status?: Status): Stage[] {
  const [pipeline, folder] = [noted?.pipeline, noted?.note.folder ?? cwd];
  const statuses = exits(pipeline) ? undefined : next?.statuses;
  const [first, ...rest] = pipeline ? [pipeline, ...silent] : silent;
  if (!first) return [];
  if (rest.length === 0 && statuses?.length === first.nodes.length) {
    return first.nodes.flatMap((node, at) => {
      const alone = pipelinesIn(node, { ...TOP, isRedirected: first.isRedirected });
      const stages = byLastStatus(alone, folder, first.isBackground ? undefined : statuses[at]);
      // When each command inside a subshell began is not known.
      return stages.map((stage) => ({ ...stage, startedAt: isSimple(node) ? noted?.note.at : undefined }));
    });
  }
  // The notes around it show that the first one ran, and its status is read before any `!` or `if` acts on it.
  const ran = [statuses ? { ...first, isIndirect: false, needsPrevious: false } : first, ...rest];
  const last = ran.some(({ isBackground }) => isBackground) ? undefined : (statuses?.at(-1) ?? status);
  const isTimed = rest.length === 0 && first.nodes.every(isSimple);
  return byLastStatus(ran, folder, last).map((stage) => ({
    ...stage,
    startedAt: isTimed ? noted?.note.at : undefined,
  }));
}

function byNotes(setUp: Pipeline[], pipelines: Pipeline[], notes: Note[], cwd: string, status: Status): Stage[] {
  const isCutShort = notes.length >= MAX_NOTES - 1;
  const stages: Stage[] = [];
  const stretches = findStretches(setUp, pipelines, notes);
  for (const stretch of stretches) {
    // In `a || exit 1`, what failed is `a`.
    if (exits(stretch.noted?.pipeline) && stages.some(isFailure)) continue;
    stages.push(...stagesIn(stretch, cwd, isCutShort ? undefined : status));
  }
  if (!isCutShort) return stages;
  const lastNoted = stretches.at(-1)?.noted;
  const unseen = pipelines.slice(lastNoted ? pipelines.indexOf(lastNoted.pipeline) : 0);
  return [...stages, ...byLastStatus(unseen, lastNoted?.note.folder ?? cwd, status)];
}

/** A stage that `| head` cuts off dies of SIGPIPE. */
const CUT_OFF = 141;

export const isFailure = ({ status, role }: Stage): boolean =>
  typeof status === "string" || (status !== undefined && status !== 0 && status !== CUT_OFF && role !== "looks");

/**
 * A single command needs no tracing, as its status is the shell's own. bash can then `exec` it, as it does in plain
 * pi.
 */
export function needsTracing(command: string): boolean {
  const nodes = pipelinesOf(command).flatMap((pipeline) => (pipeline.isIndirect ? [undefined] : pipeline.nodes));
  return nodes.length > 1 || nodes.some((node) => !node || !isSimple(node));
}

/**
 * The stages that ran, in their order. Without `notes`, only `status`, that of the whole command, is known.
 * `prefix` is what the user has bash run before every command.
 */
export function findStages(command: string, cwd: string, status: Status, notes: Note[] = [], prefix = ""): Stage[] {
  const pipelines = pipelinesOf(command);
  const stages =
    notes.length > 0
      ? byNotes(pipelinesOf(prefix), pipelines, notes, cwd, status)
      : byLastStatus(pipelines, cwd, status);
  if (status === 0 || status === CUT_OFF || stages.some(isFailure)) return stages;

  // No stage failed, yet the status is not 0. It may be the "no" of `grep` or of `[[ … ]]`.
  const compares = pipelines.some(({ nodes }) =>
    nodes.some(({ type }) => type === "TestCommand" || type === "ArithmeticCommand"),
  );
  const isAnswer =
    stages.some((stage) => stage.status === status) || (status === 1 && (compares || stages.at(-1)?.role === "looks"));
  if (isAnswer && !parse(command).errors?.length) return stages;
  // Otherwise the command failed as a whole, as with a syntax error.
  return [...stages, { command, folder: cwd, status, role: "other", mayWrite: false }];
}
