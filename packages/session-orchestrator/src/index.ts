import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import {
  MODE_CHANNEL,
  type ModeQuery,
  ONLY_ASKED,
  REUSABLE_CHANNEL,
  type ReusableExtension,
} from "../../session-subagent/src/contract.ts";
import { registerCommand } from "./command.ts";
import { equipTrunk, explainMissingTool, prepareRun, refuseOutsider } from "./restrict.ts";
import { createSession, OFF_FLAG } from "./session.ts";
import { keepStatus } from "./status.ts";
import { answerModeQuery, applyMode, startSession } from "./switch.ts";
import { placeWorker } from "./workspace.ts";

export default function orchestrator(pi: ExtensionAPI): void {
  const session = createSession(pi);

  pi.registerFlag(OFF_FLAG, {
    type: "boolean",
    description: "Start with the orchestrator off: the session has bash, edit and write",
  });
  registerCommand(session);
  // With no factory, workers leave this extension out.
  pi.events.on(REUSABLE_CHANNEL, (list) => (list as ReusableExtension[]).push({ url: import.meta.url }));

  const withdraw = pi.events.on(MODE_CHANNEL, (query) => answerModeQuery(session, query as ModeQuery));
  // The old host keeps listeners through /reload.
  pi.on("session_shutdown", withdraw);

  keepStatus(session);
  pi.on("message_end", ({ message }, ctx) => {
    const explained = explainMissingTool(session, message, ctx);
    return explained && { message: explained };
  });
  // The old host may send the next request before `message_end` has run.
  pi.on("context", ({ messages }, ctx) => {
    for (const message of messages) {
      if (message.role === "toolResult" && message.isError)
        Object.assign(message, explainMissingTool(session, message, ctx));
    }
  });
  pi.on("session_start", (event, ctx) => startSession(session, event, ctx));
  // The new host brings back the tools that were active at the point moved to.
  pi.on("session_tree", (_event, ctx) => applyMode(session, ctx));
  pi.on("before_agent_start", (event, ctx) => prepareRun(session, event, ctx));
  // An MCP server can connect in the middle of a run, with tools that the trunk is to have.
  pi.on("turn_end", (_event, ctx) => void equipTrunk(session, ctx));
  pi.on("tool_call", (event, ctx) => {
    if (ONLY_ASKED in event) return undefined;
    return refuseOutsider(session, event, ctx) ?? placeWorker(session, event, ctx);
  });
}
