import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { chooseEngine } from "./engines/choose.ts";
import { withoutSecrets } from "./engines/secrets.ts";
import { registerHooks } from "./hooks/index.ts";
import { readSettings } from "./settings.ts";
import { registerSearchTools } from "./tools.ts";

export default function searchExtension(pi: ExtensionAPI): void {
  let ui: ExtensionContext["ui"] | undefined;
  const warn = (message: string): void => (ui ? ui.notify(message, "warning") : console.error(message));
  const settings = readSettings();
  const engine = withoutSecrets(chooseEngine(settings, warn));

  pi.on("session_start", (_event, ctx) => {
    ui = ctx.hasUI ? ctx.ui : undefined;
    for (const problem of settings.problems.splice(0)) warn(problem);
  });

  /** Workers run this in place of loading the package, and so share the trunk's engine and its index. */
  function register(session: ExtensionAPI): void {
    registerSearchTools(session, engine, settings.maxMegabytes);
    registerHooks(session, engine, settings);
    const withdraw = session.events.on("pi-subagent:reusable-extensions", (list) => {
      if (Array.isArray(list)) list.push({ url: import.meta.url, factory: register });
    });
    // The old host keeps listeners through /reload, and workers would load both copies.
    session.on("session_shutdown", withdraw);
  }
  register(pi);
}
