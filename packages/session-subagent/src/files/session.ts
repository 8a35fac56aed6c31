// Ties the following of files to a session: it recovers from a kill at the start, and clears up at the end.

import type { ExtensionAPI, ExtensionContext } from "@mariozechner/pi-coding-agent";
import { notify } from "../host/current.ts";
import { plain } from "../text/terminal.ts";
import { recoverChanges, watchTrunkFiles } from "./hooks.ts";
import { closeStore, openStore } from "./store.ts";
import { Tracker } from "./tracking.ts";

/** The session's one tracker. It is made on first use, which is also when the store cleans itself. */
export type TrackerFor = (trunk: ExtensionContext) => Tracker;

/** `isOff` says that the trunk's own calls are not to be followed. */
export function followFiles(pi: ExtensionAPI, isOff: (trunk: ExtensionContext) => boolean): TrackerFor {
  let tracker: Tracker | undefined;
  const trackerFor: TrackerFor = (trunk) => {
    if (tracker) return tracker;
    const [id, file] = [trunk.sessionManager.getSessionId(), trunk.sessionManager.getSessionFile()];
    openStore(file !== undefined);
    tracker = new Tracker(trunk.cwd, file ? { id, file } : undefined, (text) => notify(trunk, plain(text), "warning"));
    return tracker;
  };
  watchTrunkFiles(pi, (ctx) => (isOff(ctx) ? undefined : trackerFor(ctx)));
  pi.on("session_start", (_event, ctx) => recoverChanges(pi, ctx));
  pi.on("session_shutdown", ({ reason }) => {
    tracker?.close();
    if (reason !== "reload") closeStore();
  });
  return trackerFor;
}
