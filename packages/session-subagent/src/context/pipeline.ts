// What happens to a request, in order.

import type { AgentMessage } from "@mariozechner/pi-agent-core";
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { addBreakpoints, addOpenAiBreakpoints, shareKey, shareRoute, takesMarks } from "../cost/cache/marks.ts";
import { host } from "../host/current.ts";
import { agentHeadersFor, answeringModel, modelOfRequest } from "../host/models.ts";
import { asAnthropicPayload, asOpenAiPayload } from "../host/payload.ts";
import { ENTRY } from "../store/format.ts";
import { foldPath, masksOn } from "../store/history.ts";
import { handedOffBy } from "../store/reader.ts";
import { adoptWorkersSteps } from "../store/visit.ts";
import { compactEarly } from "./compaction.ts";
import { checkContinuity, maskHistory } from "./masking.ts";
import { shortenPastes } from "./pastes.ts";
import { shrinkSystemPrompt } from "./prompt.ts";
import { serveSkills } from "./skills.ts";
import type { Scope, Stage } from "./stage.ts";
import { dropForeignThinking } from "./thinking.ts";
import { describeTruncation } from "./truncation.ts";

/** The stages that `workers/` brings. */
interface SpawnStages {
  roles: Stage;
  handOff?: Stage;
  plan: Stage;
}

function listStages(pi: ExtensionAPI, scope: Scope, { roles, handOff = {}, plan }: SpawnStages): Stage[] {
  return [
    // The system prompt.
    roles,
    shrinkSystemPrompt(pi, scope),

    // The history. Whatever changes its size comes before masking, which weighs what is sent.
    handOff,
    { history: dropForeignThinking },
    shortenPastes(pi, scope),
    // Before skills are shortened: a summary needs their whole text.
    compactEarly(pi, scope),
    plan,
    serveSkills(pi, scope),
    checkContinuity(pi, scope),
    maskHistory(pi, scope),
    { history: adoptWorkersSteps, runsInPlain: true },

    // The request's body. Long tool results are not cut here, but when they are stored: see workers/calls.ts.
    describeTruncation(scope),
    markCache(pi, scope),
    nameInitiator(pi, scope),
  ];
}

/**
 * Copies edits onto the original messages. If it gets new objects, the new host moves every later change of tools or
 * system prompt to the start of the request, which breaks the cache.
 */
function inPlace(originals: AgentMessage[], edited: AgentMessage[]): AgentMessage[] {
  if (edited === originals || edited.length !== originals.length) return edited;
  // Comparing references first spares a visit to every message of a long history.
  if (edited.some((one, index) => one !== originals[index] && one.role !== originals[index]?.role)) return edited;
  return originals.map((one, index) => (one === edited[index] ? one : Object.assign(one, edited[index])));
}

/** pi calls an extension's handlers in their order, and goes on past one that throws. */
export function runPipeline(pi: ExtensionAPI, scope: Scope, spawnStages: SpawnStages): void {
  for (const { prompt, history, payload, runsInPlain } of listStages(pi, scope, spawnStages)) {
    const isOn = (ctx: ExtensionContext): boolean => runsInPlain || !scope.isPlain(ctx);
    if (prompt) pi.on("before_agent_start", (event, ctx) => (isOn(ctx) ? prompt(event, ctx) : undefined));
    if (history) {
      pi.on("context", async (event, ctx) => {
        const messages = isOn(ctx) ? await history(event.messages, ctx) : undefined;
        return messages && { messages: inPlace(event.messages, messages) };
      });
    }
    if (payload) pi.on("before_provider_request", (event, ctx) => void (isOn(ctx) && payload(event.payload, ctx)));
  }
}

/** How many responses at the end of a session's path no model wrote. */
const countUnasked = foldPath(
  () => ({ count: 0 }),
  (state, entry) => {
    if (entry.type === "message" && entry.message.role === "assistant")
      state.count = handedOffBy(entry.message) ? state.count + 1 : 0;
  },
);

function markCache(pi: ExtensionAPI, { settings, round }: Scope): Stage {
  if (round) shareRoute(pi, round.trunk);
  let sent: string | undefined;
  return {
    payload(payload, ctx) {
      const { breakpoints, openAiCache } = settings(ctx);
      const model = modelOfRequest(ctx, payload);
      const newest = masksOn(ctx.sessionManager).latest?.lastCall;
      // The first request after a masking batch needs two cache marks: it reads up to where the previous batch ended,
      // and writes up to where this one ends.
      const boundaries = [newest ?? [], sent ?? []].flat();
      sent = newest;
      const [anthropic, openAi] = [asAnthropicPayload(payload, model), asOpenAiPayload(payload, model)];
      if (anthropic && breakpoints) addBreakpoints(anthropic, boundaries, countUnasked(ctx.sessionManager).count);
      if (!openAi || !openAiCache) return;
      if (round) shareKey(openAi, ctx, `${round.start.lane ?? 0}-${round.trunk.sessionManager.getSessionId()}`);
      if (model && takesMarks(ctx, model, settings(ctx))) addOpenAiBreakpoints(openAi, boundaries);
    },
  };
}

/**
 * Copilot bills the requests that a user starts, and pi says so of any that ends in a user message. Tasks and reports
 * are user messages too, so this sets the header that says an agent started the request.
 */
function nameInitiator(pi: ExtensionAPI, { round }: Scope): Stage {
  let isAgentInitiated = false;
  host.addHeaders(pi, (ctx) => {
    const model = answeringModel(ctx);
    return isAgentInitiated ? agentHeadersFor(round && model ? answeringModel(round.trunk, model) : model) : undefined;
  });
  return {
    history(messages) {
      const last = messages.at(-1);
      isAgentInitiated = round ? !round.isFromUser : last?.role === "custom" && last.customType === ENTRY.report;
      return undefined;
    },
    runsInPlain: true,
  };
}
