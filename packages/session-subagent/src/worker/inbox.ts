// The user's messages to a worker, held until it has read them.
import type { Agent } from "@mariozechner/pi-agent-core";
import type { ImageContent, UserMessage } from "@mariozechner/pi-ai";
import { BRIEF_TEXT } from "../config/wording.ts";

export class Inbox {
  private readonly waiting = new Map<UserMessage, string>();
  private agent?: Agent;

  /** The texts that came too late for the worker's last step. */
  get unread(): string[] {
    return [...this.waiting.values()];
  }

  /** The worker reads it before its next step, or its first if it is still queued. */
  send(text: string, images: ImageContent[] = []): void {
    const content = [{ type: "text" as const, text: BRIEF_TEXT.fromUser + text }, ...images];
    const message: UserMessage = { role: "user", content, timestamp: Date.now() };
    this.waiting.set(message, text);
    this.agent?.steer(message);
  }

  /** Delivers to `agent` until the function that it returns is called. */
  connect(agent: Agent): () => void {
    this.agent = agent;
    agent.steeringMode = "all";
    for (const message of this.waiting.keys()) agent.steer(message);
    const unsubscribe = agent.subscribe((event) => {
      if (event.type === "message_start" && event.message.role === "user") this.waiting.delete(event.message);
    });
    return () => {
      unsubscribe();
      this.agent = undefined;
    };
  }
}
