// The keys of the /workers screen, which steps aside whenever a dialog needs its place.
import { Input, type KeyId, matchesKey } from "@mariozechner/pi-tui";
import { shareScreen } from "../host/screen.ts";
import { act, type Verb } from "./workers-actions.ts";
import { type Desk, listWorkers, type Row } from "./workers-list.ts";
import { transcriptOf } from "./workers-transcript.ts";
import { draw, type View } from "./workers-view.ts";

const REFRESH_MS = 250;
/** The rest is for its frame, the live panel and pi's footer. */
const SCREEN_SHARE = 0.5;

type Exit = "close" | "jump" | "aside";

function refresh(desk: Desk, view: View): void {
  const { worker, status } = view.row;
  view.rows = listWorkers(desk);
  view.row = view.rows.find((row) => row.worker === worker) ?? view.row;
  const isLive = status !== view.row.status || desk.crew.running.has(worker);
  if (view.passages && isLive) view.passages = transcriptOf(desk, view.row);
}

function move(view: View, by: number): void {
  if (view.passages) {
    const top = Math.max(0, Math.min(view.top ?? view.lastTop, view.lastTop) + by);
    view.top = top < view.lastTop ? top : undefined;
  } else {
    view.row = view.rows[Math.max(0, Math.min(view.rows.length - 1, view.rows.indexOf(view.row) + by))] ?? view.row;
  }
}

async function perform(desk: Desk, view: View, verb: Verb, text?: string): Promise<void> {
  Object.assign(view, { isActing: true, answer: { line: "Working…" } });
  view.answer = await act(desk, verb, view.row, text);
  view.isActing = false;
  if (view.passages) view.passages = transcriptOf(desk, view.row);
}

function compose(desk: Desk, view: View): void {
  const draft = new Input();
  const close = (): unknown => Object.assign(view, { draft: undefined });
  draft.focused = true;
  draft.onEscape = close;
  draft.onSubmit = (text) => {
    close();
    void perform(desk, view, "send", text);
  };
  view.draft = draft;
}

function press(desk: Desk, view: View, data: string): Exit | undefined {
  const is = (...keys: KeyId[]): boolean => keys.some((key) => matchesKey(data, key));
  const { confirming, draft, passages, height } = view;
  if (!view.isActing) view.answer = undefined;
  view.confirming = undefined;
  if (draft) draft.handleInput(data);
  else if (confirming) void (is("y") && perform(desk, view, confirming));
  else if (is("ctrl+c") || (is("escape", "q") && !passages)) return "close";
  else if (is("escape", "q")) view.passages = undefined;
  else if (is("up", "down")) move(view, is("up") ? -1 : 1);
  else if (is("left", "pageUp")) move(view, -height);
  else if (is("right", "pageDown")) move(view, height);
  else if (is("g", "home")) move(view, Number.NEGATIVE_INFINITY);
  else if (is("e", "end")) move(view, Number.POSITIVE_INFINITY);
  else if (is("enter")) Object.assign(view, { passages: transcriptOf(desk, view.row), top: undefined });
  else if (is("o", "ctrl+o")) view.isUnfolded = !view.isUnfolded;
  else if (view.isActing) return undefined;
  else if (is("m")) compose(desk, view);
  else if (is("s", "u")) view.confirming = is("s") ? "stop" : "undo";
  else if (is("j")) return "jump";
  return undefined;
}

/** Resolves when the user leaves, to the worker that they want to jump to, if any. */
export async function browse(desk: Desk, opened?: Row): Promise<Row | undefined> {
  const rows = listWorkers(desk);
  const row = opened ?? rows.find(({ status }) => status === "running") ?? rows.at(-1);
  if (!row) return undefined;
  const view: View = { rows, row, passages: opened && transcriptOf(desk, opened), lastTop: 0, height: 0 };
  const { dialogs, queue } = shareScreen(desk.ctx.ui);
  let timer: NodeJS.Timeout | undefined;
  const show = (): Promise<Exit> =>
    dialogs.custom<Exit>((tui, theme, _keys, done) => {
      refresh(desk, view);
      timer = setInterval(() => {
        if (queue.pendingCount > 0) return done("aside");
        try {
          refresh(desk, view);
          tui.requestRender();
        } catch {
          // pi's context throws once its session has been replaced.
          done("close");
        }
      }, REFRESH_MS).unref();
      return {
        render(width) {
          view.height = Math.max(3, Math.floor(tui.terminal.rows * SCREEN_SHARE));
          return draw(view, width, theme);
        },
        handleInput(data) {
          const exit = press(desk, view, data);
          if (exit) done(exit);
          tui.requestRender();
        },
        invalidate() {},
      };
    });
  let exit: Exit = "aside";
  while (exit === "aside") exit = await queue(() => show().finally(() => clearInterval(timer)));
  return exit === "jump" ? view.row : undefined;
}
