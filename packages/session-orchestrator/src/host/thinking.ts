import { VERSION } from "@mariozechner/pi-coding-agent";
import { THINKING_LEVELS as ALL_LEVELS } from "../../../session-subagent/src/contract.ts";

/** The old host has no "max", and would silently take it for "off". */
export const THINKING_LEVELS: string[] = ALL_LEVELS.filter((level) => level !== "max" || !VERSION.startsWith("0."));
