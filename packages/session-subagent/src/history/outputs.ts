// The full text of whatever a model is sent only in part.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type ExtensionContext, getAgentDir } from "@mariozechner/pi-coding-agent";

/** Saves a text and returns its path. Throws if it cannot. */
export type SaveText = (text: string) => string;

let temporary: string | undefined;

function folderFor(trunk: ExtensionContext): string {
  if (trunk.sessionManager.getSessionFile()) return join(getAgentDir(), "outputs");
  // `--no-session` asks that nothing be kept.
  temporary ??= mkdtempSync(join(tmpdir(), "pi-outputs-"));
  return temporary;
}

/** A file is named for its text, so what names it stays the same, byte for byte, and so stays cached. */
export function saverFor(trunk: ExtensionContext): SaveText {
  return (text) => {
    const folder = folderFor(trunk);
    // Decimal digits take fewer tokens than hexadecimal ones.
    const name = String(createHash("sha256").update(text).digest().readUIntBE(0, 6)).padStart(15, "0");
    const file = join(folder, `${name}.txt`);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (!existsSync(file)) writeFileSync(file, text);
    return file;
  };
}
