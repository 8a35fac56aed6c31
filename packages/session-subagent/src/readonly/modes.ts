// Whether a round's shell is kept from writing, and how.

import type { Settings } from "../contract.ts";
import type { Start } from "../store/format.ts";

/** The `readOnly` setting to enforce on a round. Undefined if its shell runs freely. */
export function readOnlyFor(
  { kind, role, isPlanned }: Start,
  { readOnly }: Settings,
): Settings["readOnly"] | undefined {
  if (kind !== "read" && !role?.isReadOnly) return undefined;
  if (readOnly.value.some((mode) => mode !== "prompt")) return readOnly;
  // `prompt` only asks the worker not to write, and planning promises more than that.
  return isPlanned ? { ...readOnly, value: ["auto"] } : undefined;
}
