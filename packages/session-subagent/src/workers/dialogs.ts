// What a worker's extensions may do on the trunk's screen: ask and notify, under the worker's name.

import {
  ExtensionEditorComponent,
  type ExtensionUIContext,
  type ExtensionUIDialogOptions,
} from "@mariozechner/pi-coding-agent";
import { type Dialogs, shareScreen, silence } from "../host/screen.ts";
import type { Round } from "./state.ts";

const HEADING_WIDGET = "subagent-dialog";

/** Settles as `dialog` does, or with no answer as soon as `signal` aborts. */
function unlessAborted<T>(dialog: Promise<T>, signal: AbortSignal): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const dismiss = (): void => resolve(undefined);
    signal.addEventListener("abort", dismiss);
    dialog.then(resolve, reject).finally(() => signal.removeEventListener("abort", dismiss));
  });
}

/** pi's `custom` takes no signal, but its component can be closed. */
function closingOn(signal: AbortSignal, dialogs: Dialogs): Dialogs["custom"] {
  return <T>(...[make, options]: Parameters<typeof dialogs.custom<T>>) => {
    let close = (): void => {};
    const dismiss = (): void => close();
    signal.addEventListener("abort", dismiss);
    const dialog = dialogs.custom<T>((tui, theme, keys, done) => {
      close = () => done(undefined as T);
      return make(tui, theme, keys, done);
    }, options);
    return dialog.finally(() => signal.removeEventListener("abort", dismiss));
  };
}

/**
 * pi's `editor` dialog cannot be closed from outside, so we draw our own. pi's is used only over RPC, where nothing
 * can be drawn.
 */
async function edit(dialogs: Dialogs, signal: AbortSignal, title: string, text?: string): Promise<string | undefined> {
  let isDrawn = false;
  const custom = closingOn(signal, dialogs);
  const edited = await custom<string | undefined>((tui, _theme, keys, done) => {
    isDrawn = true;
    return new ExtensionEditorComponent(tui, keys, title, text, done, () => done(undefined));
  });
  return isDrawn ? edited : unlessAborted(dialogs.editor(title, text), signal);
}

/** Undefined if the trunk has no UI: gates then know that no one can be asked. Its dialogs close when `ended` aborts. */
export function createWorkerUi(round: Round, ended: AbortSignal): ExtensionUIContext | undefined {
  if (!round.trunk.hasUI) return undefined;
  const { ui } = round.trunk;
  const { dialogs, queue } = shareScreen(ui);
  const named = (text: string): string => `${round.start.worker}: ${text}`;
  let hasOverlay = false;

  async function ask<T>(show: (signal: AbortSignal) => Promise<T>, options?: ExtensionUIDialogOptions) {
    const signal = AbortSignal.any([round.signal, ended, options?.signal].flatMap((s) => s ?? []));
    if (signal.aborted) return undefined;
    const open = async (): Promise<T | undefined> => (signal.aborted ? undefined : show(signal));
    // Dialogs wait their turn, except one that an open overlay asks for: it would wait for that overlay for ever.
    return round.budget.pause(unlessAborted(hasOverlay ? open() : queue(open), signal));
  }

  async function showCustom<T>(signal: AbortSignal, ...[make, options]: Parameters<typeof dialogs.custom<T>>) {
    hasOverlay = options?.overlay ?? false;
    ui.setWidget(HEADING_WIDGET, [`${round.start.worker} asks:`]);
    try {
      return await closingOn(signal, dialogs)(make, options);
    } finally {
      hasOverlay = false;
      ui.setWidget(HEADING_WIDGET, undefined);
    }
  }

  return {
    ...silence(ui),
    notify: (message, level) => ui.notify(named(message), level),
    select: (title, choices, options) =>
      ask((signal) => dialogs.select(named(title), choices, { ...options, signal }), options),
    confirm: async (title, message, options) =>
      (await ask((signal) => dialogs.confirm(named(title), message, { ...options, signal }), options)) ?? false,
    input: (title, hint, options) =>
      ask((signal) => dialogs.input(named(title), hint, { ...options, signal }), options),
    editor: (title, text) => ask((signal) => edit(dialogs, signal, named(title), text)),
    // As in pi without a terminal, a component that was never answered gives undefined.
    custom: <T>(...args: Parameters<typeof dialogs.custom<T>>) =>
      ask((signal) => showCustom<T>(signal, ...args)) as Promise<T>,
  };
}
