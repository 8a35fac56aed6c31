// No hook follows every change to the active tools, and the new host ignores the order that an extension asks for.
import { AgentSession, type ExtensionContext } from "@mariozechner/pi-coding-agent";
import { newHost } from "./pi.ts";

type Arrange = (names: string[]) => string[];

const ARRANGERS = Symbol.for("pi-subagent.tool-arrangers");
/** All changes pass through this method, and both the request's tools and the system prompt follow from it. */
const METHOD = newHost ? "_applyToolLoadout" : "setActiveToolsByName";

/** The new host's method is private. The map hangs on the prototype, since `/reload` evaluates this module again. */
const prototype = AgentSession.prototype as unknown as Record<typeof METHOD, (names: string[]) => unknown> & {
  [ARRANGERS]?: WeakMap<object, Arrange>;
};

function intercept(): WeakMap<object, Arrange> {
  const arrangers = new WeakMap<object, Arrange>();
  const original = prototype[METHOD];
  prototype[METHOD] = function (this: AgentSession, names: string[]) {
    const arrange = arrangers.get(this.sessionManager);
    const result = original.call(this, arrange?.(names) ?? names);
    if (!arrange) return result;
    const active = this.getActiveToolNames();
    const wanted = arrange(active);
    if (wanted.every((name, index) => name === active[index])) return result;
    // The new host leaves the tools that were already active in their places.
    const { state } = this.agent;
    state.tools = state.tools.toSorted((a, b) => wanted.indexOf(a.name) - wanted.indexOf(b.name));
    return original.call(this, wanted);
  };
  return arrangers;
}

/** From now on `arrange` orders this session's tools, whoever sets them. Without it, pi does. */
export function arrangeTools({ sessionManager }: ExtensionContext, arrange?: Arrange): void {
  prototype[ARRANGERS] ??= intercept();
  if (arrange) prototype[ARRANGERS].set(sessionManager, arrange);
  else prototype[ARRANGERS].delete(sessionManager);
}
