// The user's messages to a running worker. Each waits here until the worker is about to read it, so it can be taken back.

import type { Agent } from "@mariozechner/pi-agent-core";
import type { AssistantMessage, ImageContent, UserMessage } from "@mariozechner/pi-ai";
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { prepareImages } from "../host/steering.ts";
import { STEERING } from "../store/history.ts";
import { oneLine } from "../text/content.ts";

const QUOTED_LENGTH = 120;

/** A message that was typed to the trunk while it waited for the worker. */
interface Steering {
  /** The trunk's own copy. */
  message: UserMessage;
  /** Called when the message enters the worker's history. */
  onGiven(): void;
}

interface Letter {
  /** The first words of the message, by which the footer refers to it. */
  opening: string;
  /**
   * It was typed to the trunk, which gets it too. The footer then says that the worker read it, so that the trunk does
   * not have it done again.
   */
  steering?: Steering;
  hasImages: boolean;
  /**
   * `given`: it is in the worker's history, but no model has answered yet. `readWithoutImages`: the model could not
   * see its images.
   */
  state: "waiting" | "given" | "read" | "readWithoutImages";
}

export class Inbox {
  private readonly letters = new Map<UserMessage, Letter>();
  private answer?: (text?: string) => void;
  private readonly trunk: ExtensionContext;
  private readonly warn: (warning: string) => void;

  constructor(trunk: ExtensionContext, warn: (warning: string) => void) {
    this.trunk = trunk;
    this.warn = warn;
  }

  get hasImages(): boolean {
    return [...this.letters.values()].some(({ hasImages }) => hasImages);
  }

  /** The footer's lines on what the worker read, and on what came too late. */
  get notes(): string[] {
    return this.describe("It ended before it could read");
  }

  /** The same for a worker that still runs. */
  get notesSoFar(): string[] {
    return this.describe("It is about to read");
  }

  /** The timestamps of the steering messages that it has read whole. */
  get corrections(): number[] | undefined {
    const read = [...this.letters.values()].flatMap(({ steering, state }) =>
      steering && state === "read" ? steering.message.timestamp : [],
    );
    return read.length > 0 ? read : undefined;
  }

  private describe(unread: string): string[] {
    return [...this.letters.values()].flatMap(({ opening, steering, state }) => {
      if (state === "read") return steering ? `As it worked, it read the user's "${opening}".` : [];
      return state === "readWithoutImages" ? [] : `${unread} the user's "${opening}".`;
    });
  }

  /** The worker reads it before its next step, or its first if it is still queued. */
  send(text: string, images: ImageContent[] = [], steering?: Steering): void {
    if (this.answer && !steering) {
      this.answer(text);
      // An answer is only text, so its images follow as a message.
      if (images.length === 0) return;
    }
    const content = [{ type: "text" as const, text: STEERING + text }, ...images];
    this.letters.set(
      { role: "user", content, timestamp: Date.now() },
      { opening: oneLine(text, QUOTED_LENGTH), steering, hasImages: images.length > 0, state: "waiting" },
    );
  }

  /** The user's next message to this worker, which then does not reach it as a message. Undefined if it is stopped first. */
  awaitAnswer(signal: AbortSignal): Promise<string | undefined> {
    return new Promise((resolve) => {
      const giveUp = (): void => this.answer?.();
      this.answer = (text) => {
        this.answer = undefined;
        signal.removeEventListener("abort", giveUp);
        resolve(text);
      };
      if (signal.aborted) giveUp();
      else signal.addEventListener("abort", giveUp);
    });
  }

  /** Takes a steering message back, unless the worker already has it. */
  withdraw(original: UserMessage): void {
    for (const [message, { steering, state }] of this.letters) {
      if (steering?.message === original && state === "waiting") this.letters.delete(message);
    }
  }

  /** Only a response names the model that read a message: it may be a fallback, or a router's choice. */
  private markRead({ provider, model, stopReason, content }: AssistantMessage): void {
    if (stopReason === "error" || (stopReason === "aborted" && content.length === 0)) return;
    const isBlind = this.trunk.modelRegistry.find(provider, model)?.input.includes("image") === false;
    for (const letter of this.letters.values()) {
      if (letter.state !== "given") continue;
      letter.state = isBlind && letter.hasImages ? "readWithoutImages" : "read";
      if (letter.state === "readWithoutImages")
        this.warn(`It got only the text of the user's "${letter.opening}": ${provider}/${model} cannot see images.`);
    }
  }

  /** Delivers to `agent` until the function that it returns is called. */
  connect(agent: Agent): () => void {
    const queued = new Set<UserMessage>();
    agent.steeringMode = "all";
    return agent.subscribe(async (event) => {
      if (event.type === "message_end" && event.message.role === "assistant") this.markRead(event.message);
      const given = event.type === "message_start" && event.message.role === "user" && this.letters.get(event.message);
      if (given) {
        given.state = "given";
        given.steering?.onGiven();
      }
      // pi takes steering messages from its queue right after each of these two events.
      if (event.type !== "agent_start" && event.type !== "turn_end") return;
      for (const [message, { state, hasImages }] of this.letters) {
        if (state !== "waiting" || queued.has(message)) continue;
        queued.add(message);
        if (hasImages) await prepareImages(this.trunk, message);
        agent.steer(message);
      }
    });
  }
}
