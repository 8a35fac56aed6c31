import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Settings } from "../settings.ts";
import { ABORTED } from "./abort.ts";
import { type Engine, type Hit, type Request, Unsearchable } from "./engine.ts";
import { once } from "./once.ts";

/** The engine that the settings ask for. Nothing is looked up or loaded before the first search. */
export function chooseEngine(settings: Settings, notify: (message: string) => void): Engine {
  const cli = once(async () => (await import("./cli.ts")).createCliEngine(settings.timeoutSeconds));
  const embedded = once(async () => (await import("./embedded/engine.ts")).createEmbeddedEngine(settings.maxMegabytes));
  const isInstalled = once(() => isOnPath("semble"));
  const takeover = new AbortController();

  const usesCli = (): boolean =>
    settings.engine === "auto" ? !takeover.signal.aborted && isInstalled() : settings.engine === "cli";

  async function ask<R extends Request>(request: R, send: (engine: Engine, request: R) => Promise<Hit[]>) {
    if (settings.engine === "cli") return send(await cli(), request);
    if (usesCli()) {
      // Once one call has failed, the others need not wait for their own failure.
      const signal = AbortSignal.any(request.signal ? [request.signal, takeover.signal] : [takeover.signal]);
      try {
        return await send(await cli(), { ...request, signal });
      } catch (error) {
        if (request.signal?.aborted) throw new Error(ABORTED);
        if (!(error instanceof Unsearchable) && !takeover.signal.aborted) {
          takeover.abort();
          notify(`Code search now uses its embedded engine. ${error instanceof Error ? error.message : error}`);
        }
      }
    }
    return send(await embedded(), request);
  }

  return {
    search: (request) => ask(request, (engine, sent) => engine.search(sent)),
    findRelated: (request) => ask(request, (engine, sent) => engine.findRelated(sent)),
    usesCli: async () => usesCli(),
  };
}

function isOnPath(program: string): boolean {
  const { PATH = "", PATHEXT = ".EXE" } = process.env;
  const endings = process.platform === "win32" ? PATHEXT.split(delimiter) : [""];
  const folders = PATH.split(delimiter).filter(Boolean);
  return folders.some((folder) => endings.some((ending) => existsSync(join(folder, program + ending))));
}
