// Reads and replaces files byte for byte, all of them or none.
import {
  chmodSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { realPath } from "./paths.ts";
import { statOf } from "./version.ts";

export interface Content {
  /** A link's are its target. */
  bytes: Buffer;
  isLink: boolean;
  permissions?: number;
}

/** By absolute path. Undefined where there is no file. */
export type Contents = Map<string, Content | undefined>;

/** The recorded paths have no links in them, so what lies behind one is another file. */
const isBehindLink = (file: string): boolean => realPath(dirname(file)) !== dirname(file);

export function contentOf(file: string): Content | undefined {
  const stat = isBehindLink(file) ? undefined : statOf(file);
  if (stat?.isSymbolicLink()) return { bytes: readlinkSync(file, "buffer"), isLink: true };
  return stat?.isFile() ? { bytes: readFileSync(file), isLink: false, permissions: stat.mode & 0o7777 } : undefined;
}

export const isSame = (a?: Content, b?: Content): boolean =>
  a && b ? a.isLink === b.isLink && a.bytes.equals(b.bytes) : a === b;

/** Removes the folders that this leaves empty too, as git does. */
function remove(file: string, cwd: string): void {
  unlinkSync(file);
  try {
    for (let folder = dirname(file); folder !== cwd; folder = dirname(folder)) rmdirSync(folder);
  } catch {
    // That one is not empty.
  }
}

function write(file: string, { bytes, isLink, permissions }: Content): void {
  if (isBehindLink(file)) throw new Error(`${dirname(file)} is now behind a link`);
  mkdirSync(dirname(file), { recursive: true });
  if (isLink) symlinkSync(bytes, file);
  else writeFileSync(file, bytes);
  if (!isLink && permissions !== undefined) chmodSync(file, permissions);
}

function put(contents: Contents, cwd: string): void {
  // Removals go first: a file may take the place of a folder.
  for (const [file, content] of contents) {
    const now = contentOf(file);
    if (now && (!content || content.isLink || now.isLink)) remove(file, cwd);
  }
  for (const [file, content] of contents) {
    const now = contentOf(file);
    if (content && !(isSame(now, content) && now?.permissions === content.permissions)) write(file, content);
  }
}

/** Synchronous, so that no worker's edit comes between two files. */
export function replaceAll(present: Contents, wanted: Contents, cwd: string): void {
  try {
    put(wanted, cwd);
  } catch (error) {
    put(present, cwd);
    throw error;
  }
}
