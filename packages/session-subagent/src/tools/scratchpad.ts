import { StringEnum } from "@mariozechner/pi-ai";
import type { ToolDefinition } from "@mariozechner/pi-coding-agent";
import { Type } from "@sinclair/typebox";
import { TOOL_TEXT } from "../config/wording.ts";
import { dropBlanks } from "./blanks.ts";
import { resultOf, type SharedState, type StateDetails } from "./shared-state.ts";

const MAX_NOTES = 200;
const MAX_KEY = 200;
const MAX_VALUE = 50_000;
/** A list shows notes up to this length whole, which saves a call for each. */
const MAX_LISTED = 100;

const parameters = Type.Object({
  action: StringEnum(["set", "get", "list", "delete"] as const),
  key: Type.Optional(Type.String()),
  value: Type.Optional(Type.String()),
});

function listNotes(state: SharedState): string {
  const lines = [...state.notes()].map(([key, value]) =>
    value.length > MAX_LISTED || value.includes("\n") ? `${key} (${value.length} characters)` : `${key}: ${value}`,
  );
  return lines.join("\n") || "No notes.";
}

function setNote(state: SharedState, key: string, value: string | undefined) {
  if (!value?.trim()) throw new Error("set needs a value. To remove a note, use delete.");
  if (value.length > MAX_VALUE) throw new Error(`The value has ${value.length} characters; the limit is ${MAX_VALUE}.`);
  const exists = state.notes().has(key);
  if (!exists && state.notes().size >= MAX_NOTES) throw new Error(`The limit is ${MAX_NOTES} notes. Delete one first.`);
  return resultOf(exists ? "Replaced." : "Saved.", state.commit({ op: "set", key, value }));
}

export function createScratchpadTool(state: SharedState): ToolDefinition<typeof parameters, StateDetails> {
  return {
    name: "scratchpad",
    label: "Scratchpad",
    ...TOOL_TEXT.scratchpad,
    parameters,
    prepareArguments: dropBlanks(parameters),
    async execute(_id, { action, key, value }) {
      if (action === "list") return resultOf(listNotes(state));
      if (!key?.trim()) throw new Error(`${action} needs a key.`);
      if (key.length > MAX_KEY || /[\r\n]/.test(key)) {
        throw new Error(`A key is one line of at most ${MAX_KEY} characters.`);
      }
      if (action === "set") return setNote(state, key, value);
      const note = state.notes().get(key);
      if (note === undefined) throw new Error(`No note ${JSON.stringify(key)}. Use list to see the keys.`);
      return action === "get" ? resultOf(note) : resultOf("Deleted.", state.commit({ op: "delete", key }));
    },
  };
}
