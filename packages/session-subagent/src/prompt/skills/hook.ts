// Offers get_skill_detail, and shortens invocations in what is sent. What is stored stays whole.
import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { isSpawnTool } from "../../branch/reader.ts";
import { SKILL_TEXT } from "../../config/wording.ts";
import type { Scope } from "../../history/scope.ts";
import { type Invocation, invocationsIn, invokedOn } from "../../history/skill-block.ts";
import { digestOf, isLong } from "./digest.ts";
import { shortenSkills } from "./shorten.ts";
import { createSkillTool, listSkills, SKILL_TOOL } from "./tool.ts";

const WORKING_TOOLS = ["bash", "powershell", "edit", "write"];

/** The note that heads a digest, or nothing if this session gets skills whole. */
function chooseNote(tools: string[], isWorker: boolean, digestEverywhere: boolean): string | undefined {
  if (!tools.includes(SKILL_TOOL)) return undefined;
  if (digestEverywhere) return SKILL_TEXT.digest;
  const delegates = !isWorker && tools.some(isSpawnTool) && !tools.some((name) => WORKING_TOOLS.includes(name));
  return delegates ? SKILL_TEXT.trunkDigest : undefined;
}

/** Register it after compaction, which needs the whole text, and before masking, which weighs what is sent. */
export function serveSkills(pi: ExtensionAPI, scope: Scope, trunkPi: ExtensionAPI, trunk?: ExtensionContext): void {
  let isOffered = false;
  function offerTool(_event: unknown, ctx: ExtensionContext): undefined {
    if (isOffered || !scope.settings(ctx).skills || listSkills(trunkPi).length === 0) return;
    isOffered = true;
    // Under an allow-list, registering a tool switches on again those that another extension has switched off.
    const active = pi.getActiveTools();
    pi.registerTool(createSkillTool(trunkPi, (own) => invokedOn((trunk ?? own).sessionManager)));
    pi.setActiveTools([...new Set([...active, SKILL_TOOL])]);
  }
  pi.on("session_start", offerTool);
  // Skills that extensions supply arrive after `session_start`, but before the first prompt.
  pi.on("input", offerTool);

  const digests = new Map<string, { note: string; text: string }>();
  function digest(invocation: Invocation, note: string | undefined): string {
    const { block } = invocation;
    if (!note) return block;
    let known = digests.get(block);
    if (known?.note !== note) {
      known = { note, text: isLong(invocation) ? digestOf(invocation, note) : block };
      digests.set(block, known);
    }
    return known.text;
  }

  pi.on("context", ({ messages }, ctx) => {
    const { skills, skillDigestsEverywhere } = scope.settings(ctx);
    const invoked = invokedOn(ctx.sessionManager);
    // The old host may not have stored the newest message yet.
    if (!skills || (invoked.length === 0 && invocationsIn(messages).length === 0)) return;
    const note = chooseNote(pi.getActiveTools(), scope.isWorker, skillDigestsEverywhere);
    shortenSkills(messages, { invoked, systemPrompt: ctx.getSystemPrompt(), digest: (one) => digest(one, note) });
  });
}
