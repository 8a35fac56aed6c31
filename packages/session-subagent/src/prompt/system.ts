import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import type { Scope } from "../history/scope.ts";
import { editPrompt } from "../host/system-prompt.ts";
import { shortenPiDocs } from "./pi-docs.ts";

export function shrinkSystemPrompt(pi: ExtensionAPI, scope: Scope): void {
  pi.on("before_agent_start", (event, ctx) =>
    scope.settings(ctx).shortPiDocs ? editPrompt(event, shortenPiDocs) : undefined,
  );
}
