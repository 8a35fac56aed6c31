// A steering message reaches the workers that the trunk is waiting for, as well as the trunk.
import type { ImageContent } from "@mariozechner/pi-ai";
import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { onSteering } from "../host/steering.ts";
import type { Crew, Worker } from "../worker/crew.ts";

/** While one runs in the background, the user is talking to the trunk about something else. */
const isAwaited = ({ isBackground, parent }: Worker): boolean => !isBackground && (!parent || isAwaited(parent));

export function forwardSteering(pi: ExtensionAPI, crew: Crew): void {
  /** Typed since the trunk's last request, so a worker that this response spawns has not inherited them. */
  let unseen: [text: string, images: ImageContent[]][] = [];
  onSteering(pi, (text, images) => {
    unseen.push([text, images]);
    for (const worker of crew.running.values()) if (isAwaited(worker)) worker.inbox.send(text, images);
  });
  crew.events.on("spawn", (worker) => {
    if (!worker.parent || isAwaited(worker)) for (const message of unseen) worker.inbox.send(...message);
  });
  pi.on("turn_start", () => {
    unseen = [];
  });
}
