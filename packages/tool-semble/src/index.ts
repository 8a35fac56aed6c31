import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { cliEngine } from "./engines/cli.ts";
import { registerSearchTools } from "./tools.ts";

export default function searchExtension(pi: ExtensionAPI): void {
  registerSearchTools(pi, cliEngine);

  // Workers run this factory again, which is cheaper than loading the package from disk.
  pi.events.on("pi-subagent:reusable-extensions", (list) => {
    if (Array.isArray(list)) list.push({ url: import.meta.url, factory: searchExtension });
  });
}
