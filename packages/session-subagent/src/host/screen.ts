// The trunk's screen, shared with its workers. The old host loses a dialog when a second one opens, and the new one
// covers it, so a key meant for one gate would answer another.
import type { ExtensionUIContext } from "@mariozechner/pi-coding-agent";
import pLimit, { type LimitFunction } from "p-limit";

export type Dialogs = Pick<ExtensionUIContext, "select" | "confirm" | "input" | "editor" | "custom">;

interface Screen {
  /** These open at once, so call them only inside `queue`. */
  dialogs: Dialogs;
  queue: LimitFunction;
}

const screens = new WeakMap<ExtensionUIContext, Screen>();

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
export function shareScreen(ui: ExtensionUIContext): Screen {
  const known = screens.get(ui);
  if (known) return known;
  const { select, confirm, input, editor, custom } = ui;
  const queue = pLimit(1);
  const inTurn = sharedTurn(queue);
  ui.select = (...args) => inTurn(() => select(...args));
  ui.confirm = (...args) => inTurn(() => confirm(...args));
  ui.input = (...args) => inTurn(() => input(...args));
  ui.editor = (...args) => inTurn(() => editor(...args));
  // An overlay can be a panel that stays for the whole session, and no dialog displaces it.
  ui.custom = (make, options) => (options?.overlay ? custom(make, options) : inTurn(() => custom(make, options)));
  const screen = { dialogs: { select, confirm, input, editor, custom }, queue };
  screens.set(ui, screen);
  return screen;
}

/** pi's object outlives this module on `/reload`. */
export function releaseScreen(ui: ExtensionUIContext): void {
  Object.assign(ui, screens.get(ui)?.dialogs);
  screens.delete(ui);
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
