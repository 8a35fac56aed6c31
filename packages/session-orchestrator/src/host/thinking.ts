import { VERSION } from "@mariozechner/pi-coding-agent";

const OLD_LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh"];

/** The old host has no "max", and would silently take it for "off". */
export const THINKING_LEVELS = VERSION.startsWith("0.") ? OLD_LEVELS : [...OLD_LEVELS, "max"];
