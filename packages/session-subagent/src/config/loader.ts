// The one loader: any settings file, from the user's folder and then the project's, down to the keys of it that hold.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Static, type TObject, type TSchema, Type } from "@sinclair/typebox";
import { Value } from "@sinclair/typebox/value";
import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { SettingsScope } from "../contract.ts";
import { nearest } from "../text/words.ts";
import { folderWith, type Places, projectFolders, settingsIn } from "./places.ts";
import { SETTINGS_VERSION } from "./schemas.ts";

const MAX_DEPTH = 20;
const MAX_QUOTED = 80;
const SYNTAX = { allowTrailingComma: true, allowEmptyContent: true };

/** A fault at an offset in the text. */
interface Fault {
  offset: number;
  cause: string;
}

/** The schema of the whole file, and the faults found so far. */
interface Reading {
  file: TObject;
  faults: Fault[];
}

interface Member {
  key: string;
  offset: number;
  node: Node;
}

/** JSON, so that control characters do not reach the terminal. */
function quote(value: unknown): string {
  const text = JSON.stringify(value);
  return text.length > MAX_QUOTED ? `${text.slice(0, MAX_QUOTED)}…` : text;
}

function membersOf(object: Node): Member[] {
  return (object.children ?? []).flatMap(({ children: [key, node] = [], offset }) =>
    key && node ? [{ key: key.value, offset, node }] : [],
  );
}

const fold = (key: string): string => key.trim().toLowerCase();

/** The parser recurses, so it is stopped before the stack runs out. */
function isTooDeep(text: string): boolean {
  let depth = 0;
  const open = () => {
    if (++depth > MAX_DEPTH) throw new RangeError();
  };
  const close = () => void depth--;
  try {
    visit(text, { onObjectBegin: open, onArrayBegin: open, onObjectEnd: close, onArrayEnd: close }, SYNTAX);
    return false;
  } catch {
    return true;
  }
}

function describeSyntax(text: string, { error, offset, length }: ParseError): string {
  const words = printParseErrorCode(error).replace(/\B[A-Z]/g, " $&");
  return `${words.toLowerCase()} at ${length ? quote(text.slice(offset, offset + length)) : "the end"}`;
}

/** Returns undefined for a value that does not hold. */
function readValue(node: Node, schema: TSchema, path: string, reading: Reading): unknown {
  const keys = node.type === "object" && keysOf(schema, membersOf(node));
  if (keys) return readObject(membersOf(node), keys, `${path}.`, reading);
  const value: unknown = getNodeValue(node);
  if (Value.Check(schema, value)) return value;
  if ("enum" in schema && typeof value === "string" && Value.Check(schema, fold(value))) return fold(value);
  const item = Type.IsArray(schema) && node.type === "array" && findBadItem(node, schema.items);
  const fault = item ? `hold ${quote(getNodeValue(item))}` : `be ${quote(value)}`;
  const expected = "description" in schema ? ` Expected: ${schema.description}` : "";
  reading.faults.push({
    offset: (item || node).offset,
    cause: `${quote(path)} cannot ${fault}, so it is ignored.${expected}`,
  });
  return undefined;
}

function findBadItem(list: Node, schema: TSchema): Node | undefined {
  return list.children?.find((item) => !Value.Check(schema, getNodeValue(item)));
}

/** A record takes any key. Its keys are names, so they are kept in lower case. */
function keysOf(schema: TSchema, members: Member[]): Record<string, TSchema> | undefined {
  if (Type.IsObject(schema)) return schema.properties;
  if (!Type.IsRecord(schema)) return undefined;
  return Object.fromEntries(members.map(({ key }) => [fold(key), Type.RecordValue(schema)]));
}

function pathsOf(schema: TSchema): string[][] {
  const keys = Type.IsObject(schema) ? Object.entries(schema.properties) : [];
  return keys.flatMap(([key, inner]) => [[key], ...pathsOf(inner).map((path) => [key, ...path])]);
}

/** A known key at the wrong depth, or written with dots, is nearer than any spelling. */
function suggest(key: string, known: string[], prefix: string, file: TObject): string {
  const last = fold(key).split(".").at(-1);
  const [name, parent] =
    pathsOf(file)
      .find((path) => fold(path.at(-1) ?? "") === last)
      ?.reverse() ?? [];
  if (name) return `Put "${name}" ${parent ? `inside "${parent}": { }` : "at the top level"}.`;
  return `The nearest known key is ${quote(prefix + nearest(key.slice(0, MAX_QUOTED), known))}.`;
}

function readObject(members: Member[], keys: Record<string, TSchema>, prefix: string, reading: Reading): object {
  const known = Object.keys(keys);
  const byName = new Map(known.map((name): [string, Member[]] => [fold(name), []]));
  for (const member of members) {
    const { key, offset } = member;
    if (byName.get(fold(key))?.push(member)) continue;
    const cause = `unknown key ${quote(prefix + key)} is ignored. ${suggest(key, known, prefix, reading.file)}`;
    reading.faults.push({ offset, cause });
  }

  const held: [string, unknown][] = [];
  for (const [name, keySchema] of Object.entries(keys)) {
    const [first, ...repeats] = byName.get(fold(name)) ?? [];
    if (!first) continue;
    const written: unknown = getNodeValue(first.node);
    const rival = repeats.find(({ node }) => !isDeepStrictEqual(getNodeValue(node), written));
    if (rival) {
      const cause = `${quote(prefix + name)} is set twice, to different values, so it is ignored. Keep one.`;
      reading.faults.push({ offset: rival.offset, cause });
      continue;
    }
    const value = readValue(first.node, keySchema, prefix + name, reading);
    if (value !== undefined) held.push([name, value]);
  }
  return Object.fromEntries(held);
}

/** Every key of `schema`, at any depth, must be optional: a bad one is left out, and the rest hold. */
export function parseSettings<Schema extends TObject>(
  text: string,
  schema: Schema,
): { value?: Static<Schema>; faults: Fault[] } {
  const refuse = (offset: number, cause: string) => ({ faults: [{ offset, cause: `${cause}. The file is ignored.` }] });
  if (isTooDeep(text)) return refuse(0, `nested more than ${MAX_DEPTH} levels deep`);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, SYNTAX);
  if (errors[0]) return refuse(errors[0].offset, `not valid JSON: ${describeSyntax(text, errors[0])}`);
  if (!root) return { faults: [] };
  if (root.type !== "object") return refuse(root.offset, "the settings must be one object, in { }");
  const newer = membersOf(root).find(({ key, node }) => fold(key) === "version" && node.value > SETTINGS_VERSION);
  if (newer) {
    const cause = `version ${quote(newer.node.value)} is newer than this extension reads (${SETTINGS_VERSION})`;
    return refuse(newer.offset, `${cause}; update the extension`);
  }
  const faults: Fault[] = [];
  // Each key that is left has passed its own schema.
  const value = readObject(membersOf(root), schema.properties, "", { file: schema, faults }) as Static<Schema>;
  return { value, faults: faults.sort((a, b) => a.offset - b.offset) };
}

export const MAX_KILOBYTES = 64;
const MAX_FAULTS_SHOWN = 10;

/** The valid keys of one file. */
export interface Layer<T> {
  file: string;
  scope: SettingsScope;
  /** Such a file may restrict, and do nothing else. */
  isUntrusted?: boolean;
  value: T;
}

function findFiles(name: string, places: Places): Omit<Layer<never>, "value">[] {
  const user = { file: join(places.agentDir, name), scope: "user" as const };
  const folder = folderWith(name, places);
  if (!folder) return [user];
  return [user, { file: join(settingsIn(folder), name), scope: "project", isUntrusted: !places.isTrusted(folder) }];
}

/** Hints at the files that look meant as `name`, and are not read. */
function findMisplaced(name: string, { agentDir, cwd }: Places): string[] {
  const stem = name.replace(".json", "");
  const likely = new RegExp(
    `^${stem.replace("-", "[-_]?").replace("subagent", "sub-?agent")}s?(\\.json)?\\.(json[c5]?|txt)$`,
    "i",
  );
  const homes: [folder: string, right: string][] = [
    [agentDir, agentDir],
    [dirname(agentDir), agentDir],
  ];
  for (const project of projectFolders(cwd).map(settingsIn)) {
    if (dirname(project) !== dirname(agentDir)) homes.push([project, project], [dirname(project), project]);
  }
  return homes.flatMap(([folder, right]) => {
    const isPis = folder === right || basename(folder) === ".pi";
    if (!isPis || existsSync(join(right, name)) || !existsSync(folder)) return [];
    try {
      return readdirSync(folder).flatMap((file) =>
        likely.test(file)
          ? `${join(folder, file)} is not read. If it is meant for us, move it to ${join(right, name)}.`
          : [],
      );
    } catch {
      // It is no folder, or not ours to list.
      return [];
    }
  });
}

/** Returns undefined if there is no such file. */
export function readText(file: string): string | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Error("it is not a regular file");
  if (stats.size > MAX_KILOBYTES * 1024) throw new Error(`it is larger than the limit of ${MAX_KILOBYTES} KB`);
  const bytes = readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error("it is not UTF-8 (Windows PowerShell's > writes UTF-16). Save it as UTF-8");
  }
}

export function describeFaults(file: string, text: string, faults: Fault[]): string[] {
  const lineAt = (offset: number) => text.slice(0, offset).split(/\r\n?|\n/).length;
  const shown = faults.slice(0, MAX_FAULTS_SHOWN).map(({ offset, cause }) => `${file}:${lineAt(offset)}: ${cause}`);
  const hidden = faults.length - shown.length;
  return hidden ? [...shown, `${file}: and ${hidden} more.`] : shown;
}

/** The layers of the file `name`, the user's first. What cannot be used is left out and told in `problems`. */
export function loadLayers<Schema extends TObject>(
  name: string,
  schema: Schema,
  places: Places,
): { layers: Layer<Static<Schema>>[]; problems: string[] } {
  const layers: Layer<Static<Schema>>[] = [];
  const problems = findMisplaced(name, places);
  for (const source of findFiles(name, places)) {
    const { file } = source;
    try {
      const text = readText(file) ?? "";
      const { value, faults } = parseSettings(text, schema);
      if (value) layers.push({ ...source, value });
      problems.push(...describeFaults(file, text, faults));
    } catch (error) {
      problems.push(`${file}: ${error instanceof Error ? error.message : error}. The file is ignored.`);
    }
  }
  return { layers, problems };
}
