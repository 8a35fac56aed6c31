// What happens to a request, in order.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { masksOn } from "../branch/history.ts";
import { adoptWorkersSteps } from "../branch/visit.ts";
import { addBreakpoints, markForOpenAi } from "../cache/marks.ts";
import { asAnthropicPayload } from "../host/payload.ts";
import { compactEarly } from "./compaction.ts";
import { checkContinuity, maskHistory } from "./masking.ts";
import { shortenSkillList, shrinkSystemPrompt } from "./prompt.ts";
import { serveSkills } from "./skills.ts";
import type { Scope, Stage } from "./stage.ts";
import { truncateResults } from "./truncation.ts";

/** The stages that `spawn/` brings. */
interface SpawnStages {
  roles: Stage;
  handOff?: Stage;
}

function listStages(pi: ExtensionAPI, scope: Scope, { roles, handOff = {} }: SpawnStages): Stage[] {
  return [
    // The system prompt.
    roles,
    shrinkSystemPrompt(scope),

    // The history. Whatever changes its size comes before masking, which weighs what is sent.
    handOff,
    // Before skills are shortened: a summary needs their whole text.
    compactEarly(pi, scope),
    serveSkills(pi, scope),
    checkContinuity(pi, scope),
    maskHistory(pi, scope),
    { history: adoptWorkersSteps, runsInPlain: true },

    // The body. Truncation cuts results as they are stored, and here only says so in the tools' descriptions.
    truncateResults(pi, scope),
    shortenSkillList(scope),
    markStableHistory(scope),
    shareOpenAiCache(scope),
  ];
}

/** pi calls an extension's handlers in their order, and goes on past one that throws. */
export function runPipeline(pi: ExtensionAPI, scope: Scope, spawnStages: SpawnStages): void {
  for (const { prompt, history, payload, runsInPlain } of listStages(pi, scope, spawnStages)) {
    const isOn = (ctx: ExtensionContext): boolean => runsInPlain || !scope.isPlain(ctx);
    if (prompt) pi.on("before_agent_start", (event, ctx) => (isOn(ctx) ? prompt(event, ctx) : undefined));
    if (history) {
      pi.on("context", async (event, ctx) => {
        const messages = isOn(ctx) ? await history(event.messages, ctx) : undefined;
        return messages && { messages };
      });
    }
    if (payload) pi.on("before_provider_request", (event, ctx) => void (isOn(ctx) && payload(event.payload, ctx)));
  }
}

function markStableHistory(scope: Scope): Stage {
  let sent: string | undefined;
  return {
    payload(payload, ctx) {
      const body = scope.settings(ctx).breakpoints ? asAnthropicPayload(payload, ctx.model) : undefined;
      if (!body) return;
      const newest = masksOn(ctx.sessionManager).latest?.lastCall;
      // A batch's first request reads up to the boundary before it, and writes up to its own.
      addBreakpoints(body, [newest ?? [], sent ?? []].flat());
      sent = newest;
    },
  };
}

function shareOpenAiCache({ settings, round }: Scope): Stage {
  return {
    payload(payload, ctx) {
      if (!settings(ctx).openAiCache) return;
      markForOpenAi(payload, ctx, round && `${round.start.lane ?? 0}-${round.trunk.sessionManager.getSessionId()}`);
    },
  };
}
