// A steering message reaches the workers that the trunk is waiting for, as well as the trunk.
import type { ImageContent } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { textOf } from "../history/content.ts";
import { onSteering } from "../host/steering.ts";
import type { Crew, Worker } from "../worker/crew.ts";

/** While one runs in the background, the user is talking to the trunk about something else. */
const isAwaited = ({ isBackground, parent }: Worker): boolean => !isBackground && (!parent || isAwaited(parent));

export function forwardSteering(pi: ExtensionAPI, crew: Crew): void {
  /** What the trunk has not read yet, so a worker that this response spawns has not inherited it. */
  let unseen: [text: string, images: ImageContent[]][] = [];
  /** What was unseen when this turn began. If pi delivers none of it, the user has taken it back. */
  let queued: typeof unseen = [];
  onSteering(pi, (text, images) => {
    unseen.push([text, images]);
    for (const worker of crew.running.values()) if (isAwaited(worker)) worker.inbox.send(text, images);
  });
  crew.events.on("spawn", (worker) => {
    if (!worker.parent || isAwaited(worker)) for (const message of unseen) worker.inbox.send(...message);
  });
  pi.on("turn_start", () => {
    queued = unseen;
    unseen = [];
  });
  // By default pi gives the trunk one message a turn, and keeps the others waiting.
  pi.on("message_start", ({ message }) => {
    if (message.role !== "user") return;
    const typedSince = unseen.filter((one) => !queued.includes(one));
    const at = queued.findIndex(([text]) => text === textOf(message.content));
    queued = queued.slice(Math.max(at, 0) + 1);
    unseen = [...queued, ...typedSince];
  });
}
