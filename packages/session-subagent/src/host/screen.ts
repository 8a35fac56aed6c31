// The trunk's screen, shared with its workers. The old host loses a dialog when a second one opens, and the new one
// covers it, so a key meant for one gate would answer another.
import type { ExtensionUIContext } from "@mariozechner/pi-coding-agent";
import pLimit, { type LimitFunction } from "p-limit";

export type Dialogs = Pick<ExtensionUIContext, "select" | "confirm" | "input" | "editor" | "custom">;

export interface Screen {
  /** These open at once, so call them only inside `queue`. */
  dialogs: Dialogs;
  queue: LimitFunction;
}

/** The screen hangs on pi's own object, which outlives this module on `/reload`. */
const SCREEN = Symbol.for("pi-subagent.screen");

/** Dialogs that overlap share one turn, so one that opens another does not wait for itself. */
function sharedTurn(queue: LimitFunction): <T>(show: () => Promise<T>) => Promise<T> {
  let open = 0;
  let turn: Promise<() => void>;
  return async (show) => {
    if (open++ === 0) turn = new Promise((begin) => void queue(() => new Promise<void>((end) => begin(end))));
    const end = await turn;
    try {
      return await show();
    } finally {
      if (--open === 0) end();
    }
  };
}

/** From the first call on, the dialogs of the trunk's own extensions take turns with the workers'. */
export function shareScreen(ui: ExtensionUIContext & { [SCREEN]?: Screen }): Screen {
  if (ui[SCREEN]) return ui[SCREEN];
  const { select, confirm, input, editor, custom } = ui;
  const queue = pLimit(1);
  const inTurn = sharedTurn(queue);
  ui.select = (...args) => inTurn(() => select(...args));
  ui.confirm = (...args) => inTurn(() => confirm(...args));
  ui.input = (...args) => inTurn(() => input(...args));
  ui.editor = (...args) => inTurn(() => editor(...args));
  // An overlay can be a panel that stays for the whole session, and no dialog displaces it.
  ui.custom = (make, options) => (options?.overlay ? custom(make, options) : inTurn(() => custom(make, options)));
  ui[SCREEN] = { dialogs: { select, confirm, input, editor, custom }, queue };
  return ui[SCREEN];
}

/** A UI that can read the theme and changes nothing, with whatever methods this host has. */
export function silence(ui: ExtensionUIContext): ExtensionUIContext {
  const nothing = (): undefined => undefined;
  return {
    // Every method that must return something is given below.
    ...(Object.fromEntries(Object.keys(ui).map((name) => [name, nothing])) as unknown as ExtensionUIContext),
    theme: ui.theme,
    getAllThemes: () => ui.getAllThemes(),
    getTheme: (name) => ui.getTheme(name),
    setTheme: () => ({ success: false, error: "A worker cannot change the theme" }),
    getToolsExpanded: () => false,
    getEditorText: () => "",
    onTerminalInput: () => nothing,
  };
}
