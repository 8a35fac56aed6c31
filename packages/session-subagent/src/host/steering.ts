import type { ImageContent } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { capturedSession } from "./capture.ts";

/** Calls `listener` for each steering message at once. pi itself holds it back until the running calls have ended. */
export function onSteering(pi: ExtensionAPI, listener: (text: string, images: ImageContent[]) => void): void {
  pi.on("input", (event) => {
    // Only the new host tells steering from a follow-up.
    const { streamingBehavior } = event as { streamingBehavior?: string };
    if (streamingBehavior === "steer" && event.source !== "extension") listener(event.text, event.images ?? []);
  });

  let restore: (() => void) | undefined;
  pi.on("agent_start", (_event, ctx) => {
    const agent = capturedSession(ctx)?.agent;
    if (!agent || restore) return;
    const { steer } = agent;
    agent.steer = (message) => {
      steer.call(agent, message);
      if (message.role !== "user" || typeof message.content === "string") return;
      const text = message.content.flatMap((block) => (block.type === "text" ? block.text : [])).join("\n");
      listener(
        text,
        message.content.filter((block) => block.type === "image"),
      );
    };
    restore = () => Object.assign(agent, { steer });
  });
  pi.on("session_shutdown", () => void restore?.());
}
