import * as pi from "@mariozechner/pi-coding-agent";

/** The code is typed against the old host. This is what only the new one exports. */
interface NewExports {
  parseArgs(argv: string[]): NewArgs;
  createMcpExtension(): pi.ExtensionFactory;
  createCodemodeExtension(): pi.ExtensionFactory;
  createToolSearchExtension(): pi.ExtensionFactory;
}

interface NewArgs {
  extensions?: string[];
  noExtensions?: boolean;
  skills?: string[];
  noSkills?: boolean;
  noContextFiles?: boolean;
  systemPrompt?: string;
  appendSystemPrompt?: string[];
  tools?: string[];
  noBuiltinTools?: boolean;
  unknownFlags: Map<string, boolean | string>;
}

/** Undefined on the old host. */
export const newHost = "createMcpExtension" in pi ? (pi as unknown as NewExports) : undefined;

/** The old host has no notion of trust, and loads every project's extensions. */
export function isProjectTrusted(ctx: pi.ExtensionContext): boolean {
  return (ctx as { isProjectTrusted?(): boolean }).isProjectTrusted?.() ?? true;
}

/** Tells the user. Headless, pi drops notices, so they go to stderr. */
export function notify(ctx: pi.ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(message, level);
  else process.stderr.write(`${message}\n`);
}

/** The old host stores a response before its tools run only if some `tool_call` handler exists. */
export function storeCallsBeforeTheyRun(api: pi.ExtensionAPI): void {
  if (!newHost) api.on("tool_call", () => undefined);
}

/** The events by which an extension changes what a model is sent. */
const SHAPING_EVENTS = ["before_agent_start", "context", "before_provider_request", "tool_call", "tool_result"];

/** `api`, but handlers that shape requests are passed over while `isOff` holds. */
export function switchable(api: pi.ExtensionAPI, isOff: (ctx: pi.ExtensionContext) => boolean): pi.ExtensionAPI {
  type Handler = (event: unknown, ctx: pi.ExtensionContext) => unknown;
  // `on` has an overload for each event, and none for any event.
  const register = api.on.bind(api) as (event: string, handler: Handler) => void;
  const on = (event: string, handler: Handler): void =>
    register(
      event,
      SHAPING_EVENTS.includes(event) ? (data, ctx) => (isOff(ctx) ? undefined : handler(data, ctx)) : handler,
    );
  return Object.assign(Object.create(api), { on });
}
