// Text from a model or a file, made safe for a terminal, and figures for people.
import { sliceText } from "./content.ts";

const CONTROL_PICTURES = 0x2400;
const LINE_LENGTH = 200;

const picture = (control: string): string =>
  control < " " ? String.fromCharCode(CONTROL_PICTURES + control.charCodeAt(0)) : "\ufffd";

/**
 * Replaces control characters, and those that change the text's direction, with visible ones: ESC becomes ␛. Line
 * breaks stay.
 */
export function plain(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replaceAll("\t", "   ")
    .replace(/(?!\n)[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, picture);
}

/** The start of a text, as one plain line. */
export const plainLine = (text: string): string =>
  plain(sliceText(text.trimStart(), 0, LINE_LENGTH).replace(/\s+/g, " ").trimEnd());

export const shortModelName = (model: string): string => plainLine(model.slice(model.lastIndexOf("/") + 1));

export const dollars = (cost: number): string => `$${cost.toFixed(cost < 100 ? 3 : 2)}`;
export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? "" : "s"}`;

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${whole}s` : `${Math.floor(whole / 60)}m${String(whole % 60).padStart(2, "0")}s`;
}
