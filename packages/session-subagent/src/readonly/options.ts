// A program's arguments, read against the list of options that it may be given.
import { READ_ONLY_TEXT as TEXT } from "../config/wording.ts";

/** What can be told of an argument before the shell has expanded it. */
export interface Arg {
  /** As the model wrote it. */
  source: string;
  /** Its value if `isKnown`. Otherwise what every value starts with. */
  text: string;
  isKnown: boolean;
  /** It may become several arguments, or none. */
  isMany: boolean;
}

/** Throws a `Refusal` unless the program only reads when given these arguments. */
export type Rule = (args: Arg[], program: string) => void;

export class Refusal extends Error {}

export function refuse(why: string): never {
  throw new Refusal(why);
}

export function mayBeOption({ text, isKnown }: Arg): boolean {
  return isKnown ? /^-./s.test(text) : text === "" || text.startsWith("-");
}

export function literal(arg: Arg): string {
  return arg.isKnown ? arg.text : refuse(TEXT.notLiteral(arg.source));
}

export interface Parsed {
  options: { name: string; value?: Arg }[];
  operands: Arg[];
}

/**
 * `allowed` lists options in full, so an abbreviation is refused. `-e=` takes a value, and `-U?` may have one attached.
 * `-0` stands for any count, such as `-20`. With `inOrder`, the first operand ends the options.
 */
export function parseOptions(program: string, args: Arg[], allowed: string, inOrder = false): Parsed {
  const listed = new Set(allowed.split(/\s+/));
  const { options, operands }: Parsed = { options: [], operands: [] };
  const rest = args.values();

  function take(name: string, attached: string | undefined, arg: Arg): void {
    if (!["", "=", "?"].some((mark) => listed.has(name + mark))) refuse(TEXT.notListed(`${program} ${name}`));
    if (attached !== undefined) return void options.push({ name, value: { ...arg, text: attached } });
    const value: Arg | undefined = listed.has(`${name}=`) ? rest.next().value : undefined;
    // Were some version of the program to take no value here, it would read this one as an option.
    if (value && (value.isMany || mayBeOption(value))) refuse(TEXT.mayBeOption(value.source));
    options.push({ name, value });
  }

  for (const arg of rest) {
    const { text } = arg;
    if (!mayBeOption(arg)) {
      operands.push(arg);
      if (inOrder) break;
    } else if (!arg.isKnown && !/^--[\w-]+=/.test(text)) refuse(TEXT.mayBeOption(arg.source));
    else if (text === "--") break;
    else if (text.startsWith("--")) take(text.replace(/=.*/s, ""), /=(.*)/s.exec(text)?.[1], arg);
    else if (/^-\d+$/.test(text) && listed.has("-0")) options.push({ name: text });
    else {
      for (let at = 1; at < text.length; at++) {
        const name = `-${text[at]}`;
        const takesRest = listed.has(`${name}=`) || listed.has(`${name}?`);
        take(name, (takesRest && text.slice(at + 1)) || undefined, arg);
        if (takesRest) break;
      }
    }
  }
  return { options, operands: [...operands, ...rest] };
}

/** For a program that has no way to write or to run another. */
export const anyArguments: Rule = () => {};

export function only(allowed: string): Rule {
  return (args, program) => void parseOptions(program, args, allowed);
}

export function each(names: string, rule: Rule): [string, Rule][] {
  return names.split(/\s+/).map((name) => [name, rule]);
}
