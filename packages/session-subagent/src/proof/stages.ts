// Splits a shell command into its stages, and gives each the exit status that is known of it.

import { resolve } from "node:path";
import { type Command, type CommandNode, parse, type SyntaxNode } from "unbash";
import { isTestRunner, onlyLooks } from "./programs.ts";
import type { Note } from "./trace.ts";

/** Words stand in where there is no number. */
export type Status = number | "timed out" | "killed" | "failed";

export interface Stage {
  /** Without its redirections. */
  command: string;
  /** Where it ran. */
  folder: string;
  /** Missing if the shell did not tell. */
  status?: Status;
  role: "looks" | "test" | "other";
  /** It may have changed files: it does more than look, or its output goes to a file. */
  mayWrite: boolean;
  /** By the clock that dates files, if the shell told. */
  startedAt?: number;
}

interface Pipeline {
  nodes: CommandNode[];
  /** It runs only if the one before it passed. */
  needsPrevious: boolean;
  /** Its status is not that of the command: it is negated, a condition, or in a branch or loop that may not run. */
  isIndirect: boolean;
  isBackground: boolean;
}

/** Real commands are far shorter, unless they carry a file. Past this, only the last status is used. */
const MAX_PARSED = 1_000_000;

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
      return inTurn([node.command]);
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

const TOP = { needsPrevious: false, isIndirect: false, isBackground: false };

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

function stageOf(node: Command, folder: string, status?: Status): Stage {
  const words = wordsOf(node);
  const role = isTestRunner(words) ? "test" : onlyLooks(words) ? "looks" : "other";
  const isRedirected = node.redirects.some(
    (one) => /^(>>?|>\||&>>?)$/.test(one.operator) && "target" in one && one.target?.value !== "/dev/null",
  );
  return {
    command: textOf(node),
    folder,
    status,
    role,
    mayWrite: words[0] !== "cd" && (role !== "looks" || isRedirected || words[0] === "tee"),
  };
}

/** With each subshell that ends a pipeline opened up, since its last status is that of its own last pipeline. */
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
function byLastStatus(given: Pipeline[], start: string, status?: Status): Stage[] {
  const pipelines = openSubshells(given);
  const from = pipelines.findLastIndex(({ needsPrevious }) => !needsPrevious);
  const isPlain = pipelines
    .slice(Math.max(0, from))
    .every(({ isIndirect, isBackground }) => !isIndirect && !isBackground);
  const [stages, deciding]: [Stage[], Stage[]] = [[], []];
  let folder = start;
  for (const [at, { nodes }] of pipelines.entries()) {
    for (const node of nodes) {
      const own = commandsIn(node).map((command) => stageOf(command, folder));
      stages.push(...own);
      if (at >= from && (node === nodes.at(-1) || status === "timed out")) deciding.push(...own);
      if (at >= from && node === nodes.at(-1) && isSimple(node) && isPlain && status === 0)
        for (const stage of own) stage.status = 0;
      const [program, target] = isSimple(node) ? wordsOf(node) : [];
      if (program === "cd" && target) folder = resolve(folder, target);
    }
  }
  const acting = deciding.filter(({ role }) => role !== "looks");
  const suspects = acting.some(({ mayWrite }) => mayWrite) ? acting.filter(({ mayWrite }) => mayWrite) : acting;
  const last = suspects.at(-1) ?? deciding.at(-1);
  if (!last || status === undefined || (status === 0 && !(isPlain && suspects.length > 1))) return stages;
  const role =
    suspects.some((one) => one.role === "test") && status !== 0 ? "test" : suspects.length > 1 ? "other" : last.role;
  const whole = { ...last, command: suspects.map(({ command }) => command).join(" && ") || last.command, status, role };
  return suspects.length > 1
    ? [...stages, { ...whole, mayWrite: false }]
    : stages.map((one) => (one === last ? whole : one));
}

/** bash prints a command in its own way, so a note is matched by the program and the number of its arguments. */
const shapeOf = (node?: CommandNode): string =>
  node && isSimple(node) ? `${node.name?.text} ${node.args.length}` : "";

/** bash notes no subshell, and no loop or group that is a stage of a pipeline. `eval` hides what it runs. */
const isNoted = (node: CommandNode): boolean => isSimple(node) && node.name?.value !== "eval";
const isSilent = ({ nodes }: Pipeline): boolean =>
  nodes.every((node) => !isNoted(node) && (nodes.length > 1 || isSimple(node) || node.type === "Subshell"));

function byNotes(pipelines: Pipeline[], notes: Note[], cwd: string, status: Status): Stage[] {
  const known = new Map<string, string>();
  const shapes = notes.map(
    ({ command }) => known.get(command) ?? known.set(command, shapeOf(pipelinesOf(command)[0]?.nodes[0])).get(command),
  );
  const wanted = pipelines.map(({ nodes }) => nodes.filter(isNoted).map(shapeOf));
  const stages: Stage[] = [];

  /** `ran` is a pipeline and the silent ones after it, any of which may have set the statuses of `next`. */
  function add(ran: Pipeline[], first: Note | undefined, next: Note | undefined): void {
    const [folder, [only, ...more]] = [first?.folder ?? cwd, ran];
    const isExit = only?.nodes.some((node) => isSimple(node) && node.name?.value === "exit");
    const isWhole = next && !isExit && more.length === 0 && next.statuses.length === only?.nodes.length;
    const last = next && !isExit ? next.statuses.at(-1) : status;
    const direct = ran.map((one, at) => (at === 0 && next ? { ...one, isIndirect: false, needsPrevious: false } : one));
    const found = isWhole
      ? only.nodes.flatMap((node, at) =>
          byLastStatus(pipelinesIn(node, TOP), folder, only.isBackground ? undefined : next.statuses[at]),
        )
      : byLastStatus(direct, folder, ran.some(({ isBackground }) => isBackground) ? undefined : last);
    // In `a || exit 1`, what failed is `a`.
    if (!(isExit && stages.some(isFailure))) stages.push(...found.map((stage) => ({ ...stage, startedAt: first?.at })));
  }
  const silentFrom = (start: number): Pipeline[] => {
    const end = pipelines.findIndex((one, at) => at >= start && !isSilent(one));
    return pipelines.slice(start, end < 0 ? undefined : end);
  };

  let [at, position] = [0, 0];
  while (at < notes.length) {
    const fits = (own: string[]): boolean =>
      own.length > 0 && own.every((shape, offset) => shapes[at + offset] === shape);
    // A loop goes back in the text.
    const ahead = wanted.findIndex((own, index) => index >= position && fits(own));
    const index = ahead >= 0 ? ahead : wanted.findLastIndex((own, index) => pipelines[index]?.isIndirect && fits(own));
    const isLeading = position === 0 && (index >= 0 || notes[at]?.command === "");
    if (isLeading && silentFrom(0).length > 0) add(silentFrom(0), undefined, notes[at]);
    const size = wanted[index]?.length ?? 1;
    if (index >= 0) {
      add([...pipelines.slice(index, index + 1), ...silentFrom(index + 1)], notes[at], notes[at + size]);
      position = index + 1;
    }
    at += size;
  }
  return stages;
}

/** A stage that `| head` cuts off dies of SIGPIPE. */
const CUT_OFF = 141;

export const isFailure = ({ status, role }: Stage): boolean =>
  typeof status === "string" || (status !== undefined && status !== 0 && status !== CUT_OFF && role !== "looks");

/** A lone command's status is the shell's own, and bash can then hand its process over to it, as it does in plain pi. */
export function needsTracing(command: string): boolean {
  const nodes = pipelinesOf(command).flatMap((pipeline) => (pipeline.isIndirect ? [undefined] : pipeline.nodes));
  return nodes.length > 1 || nodes.some((node) => !node || !isSimple(node));
}

/** The stages that ran, in their order. Without `notes`, only `status`, that of the whole command, is known. */
export function findStages(command: string, cwd: string, status: Status, notes: Note[] = []): Stage[] {
  const pipelines = pipelinesOf(command);
  const stages = notes.length > 0 ? byNotes(pipelines, notes, cwd, status) : byLastStatus(pipelines, cwd, status);
  const compares = pipelines.some(({ nodes }) =>
    nodes.some(({ type }) => type === "TestCommand" || type === "ArithmeticCommand"),
  );
  const isAnswer =
    stages.some((stage) => stage.status === status) || (status === 1 && (compares || stages.at(-1)?.role === "looks"));
  const isExplained =
    status === 0 || status === CUT_OFF || stages.some(isFailure) || (isAnswer && !parse(command).errors?.length);
  // Such as a syntax error.
  return isExplained ? stages : [...stages, { command, folder: cwd, status, role: "other", mayWrite: false }];
}
