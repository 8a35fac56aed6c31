// Tells a log, of which the failures matter, from text that the model asked to see.
import { basename } from "node:path";
import { type Command, parse } from "unbash";

/** They print files, or the part of their input that the model chose. */
const VIEWERS =
  /^(?:cat|sed|head|tail|nl|awk|gawk|bat|less|more|cut|tac|pr|rg|ag|[ef]?grep|diff|jq|yq|ls|tree|find|fd|wc|xxd|type|get-content|gc|select-string)$/i;
const GIT_VIEWS = ["diff", "show", "log", "blame", "grep", "status", "ls-files", "cat-file"];
/** They add next to nothing to the output. */
const QUIET = /^(?:cd|pushd|popd|echo|printf|pwd|export|set|exit|true|test|\[|mkdir|mv|cp|rm|touch)$/;
/** Programs that run another, with their options, numbers and variables. */
const WRAPPING = /^(?:xargs|timeout|time|env|sudo|nice|command|(?:ba|z)?sh|-.*|\d+\w?|\{\}|\w+=.*)$/;
const LOG_FILE = /\.(?:log|out)(?:\.\d+)?$|(?:^|[\\/])outputs[\\/]\d+\.txt$/i;

export interface Output {
  /** Some command picks what is shown. */
  isAsked: boolean;
  /** Some of it comes straight from files, other than logs. */
  hasSource: boolean;
  /** Some of it is a program's log. */
  hasLog: boolean;
}

/** The commands of each pipeline, at any depth, but not those whose output becomes a word of another. */
function pipelinesIn(node: unknown): Command[][] {
  if (typeof node !== "object" || !node) return [];
  if (!("type" in node)) return Object.values(node).flatMap(pipelinesIn);
  if (node.type === "Command") return [[node as Command]];
  if (node.type === "Word") return [];
  const inner = Object.values(node).flatMap(pipelinesIn);
  if (node.type !== "Pipeline" || !("commands" in node) || !Array.isArray(node.commands)) return inner;
  // Each command of a leading group starts a pipeline of its own.
  const [first, ...rest] = node.commands.map(pipelinesIn);
  return (first ?? []).map((start) => [...start, ...rest.flat(2)]);
}

const wordsOf = ({ args }: Command): string[] => args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
const programOf = ({ name }: Command): string => basename(name?.value ?? "true");

function isViewer(command: Command): boolean {
  const words = [programOf(command), ...wordsOf(command).flatMap((word) => word.split(/\s+/))];
  const [program = "", ...args] = words.slice(words.findIndex((word) => !WRAPPING.test(word)));
  return program === "git" ? args.some((word) => GIT_VIEWS.includes(word)) : VIEWERS.test(program);
}

export function describeOutput(script: string): Output {
  const pipelines = pipelinesIn(parse(script).commands);
  const sources = pipelines.flatMap(([first]) => (first && !QUIET.test(programOf(first)) ? first : []));
  const isSource = (command: Command): boolean =>
    isViewer(command) && !wordsOf(command).some((word) => LOG_FILE.test(word));
  return {
    isAsked: pipelines.flat().some(isViewer),
    hasSource: sources.some(isSource),
    hasLog: sources.length === 0 || !sources.every(isSource),
  };
}
