// Makes pi a later version that has renamed one of its members. Load it with `--import`.
import { registerHooks } from "node:module";

const member = new RegExp(`\\b${process.env.RENAMED_MEMBER}\\b`, "g");

registerHooks({
  load(url, context, next) {
    const loaded = next(url, context);
    if (!url.includes("/@earendil-works/") || !url.endsWith(".js") || !loaded.source) return loaded;
    return { ...loaded, source: String(loaded.source).replace(member, "$&Renamed") };
  },
});
