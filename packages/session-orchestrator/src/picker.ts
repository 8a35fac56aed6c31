// The screen of `/orchestrator tools`: a list of tools to search, and under each, who has it.
import { stripVTControlCharacters } from "node:util";
import {
  DynamicBorder,
  type ExtensionAPI,
  type ExtensionContext,
  getSettingsListTheme,
} from "@mariozechner/pi-coding-agent";
import { Container, type SettingItem, SettingsList, Text, truncateToWidth } from "@mariozechner/pi-tui";
import {
  type Grant,
  HOLDERS,
  type Holder,
  NEVER_FOR_READERS,
  type Services,
} from "../../session-subagent/src/contract.ts";

const LABELS: Record<Holder, string> = { trunk: "The trunk", read: "Read workers", write: "Write workers" };
const ROWS = 10;
/** With the three marks, it fits in 60 columns. */
const NAME_WIDTH = 50;
const NAME_HEAD = 16;
const DESCRIPTION_WIDTH = 200;

/** A server wrote the text, so it must not reach the terminal as commands. */
function fit(text: string): string {
  const plain = stripVTControlCharacters(text.slice(0, 4 * DESCRIPTION_WIDTH)).replace(/[\s\p{Cc}]+/gu, " ");
  // pi puts a colour reset around the ellipsis.
  return stripVTControlCharacters(truncateToWidth(plain, DESCRIPTION_WIDTH, "…"));
}

/** The start names the server, and the end tells its tools apart. */
const shorten = (name: string): string =>
  name.length > NAME_WIDTH ? `${name.slice(0, NAME_HEAD)}…${name.slice(NAME_HEAD + 1 - NAME_WIDTH)}` : name;

/** `holders` changes as the user chooses. */
function createRow(name: string, description: string, holders: Set<Holder>): SettingItem {
  const marks = (): string => HOLDERS.map((holder) => (holders.has(holder) ? holder[0]?.toUpperCase() : "·")).join(" ");
  const createSwitch = (holder: Holder): SettingItem => {
    const row = { id: holder, label: LABELS[holder], description: fit(name) };
    if (holder === "read" && NEVER_FOR_READERS.includes(name)) return { ...row, currentValue: "never" };
    return { ...row, currentValue: holders.has(holder) ? "yes" : "no", values: ["yes", "no"] };
  };
  function flip(id: string, value: string): void {
    for (const holder of HOLDERS.filter((one) => one === id)) holders[value === "yes" ? "add" : "delete"](holder);
  }
  return {
    id: name,
    label: shorten(fit(name)),
    description: fit(description),
    currentValue: marks(),
    submenu: (_value, done) =>
      new SettingsList(HOLDERS.map(createSwitch), ROWS, createTheme("go back"), flip, () => done(marks())),
  };
}

/** pi's hint says that Esc cancels. Here it keeps what was chosen. */
function createTheme(escaping: string): ReturnType<typeof getSettingsListTheme> {
  const theme = getSettingsListTheme();
  return { ...theme, hint: (text) => theme.hint(text.replace(/(\/ctrl\+c)? to cancel/, ` to ${escaping}`)) };
}

/** What the user changed, or undefined in a mode that cannot show the picker. */
export async function pickTools(
  pi: ExtensionAPI,
  services: Services,
  ctx: ExtensionContext,
): Promise<Grant[] | undefined> {
  const held = new Map(HOLDERS.map((holder) => [holder, services.toolsOf(holder, ctx)]));
  const had = (holder: Holder, name: string): boolean => held.get(holder)?.includes(name) ?? false;
  const descriptions = new Map(pi.getAllTools().map(({ name, description }) => [name, description]));
  const tools = services
    .toolsOf("full", ctx)
    .sort()
    .map((name) => ({ name, holders: new Set(HOLDERS.filter((holder) => had(holder, name))) }));

  const wasShown = await ctx.ui.custom<boolean>((tui, theme, _keys, done) => {
    const rows = tools.map(({ name, holders }) => createRow(name, descriptions.get(name) ?? "", holders));
    const list = new SettingsList(
      rows,
      ROWS,
      createTheme("finish"),
      () => {},
      () => done(true),
      { enableSearch: true },
    );
    const title = `${theme.bold("Tools")}  ${theme.fg("muted", "T trunk · R read workers · W write workers")}`;
    const createBorder = (): DynamicBorder => new DynamicBorder((line) => theme.fg("border", line));
    const screen = new Container();
    for (const part of [createBorder(), new Text(title, 1, 0), list, createBorder()]) screen.addChild(part);
    return Object.assign(screen, {
      handleInput(data: string): void {
        list.handleInput(data);
        tui.requestRender();
      },
    });
  });
  if (!wasShown) return undefined;
  return tools.flatMap(({ name, holders }) =>
    HOLDERS.flatMap((holder) =>
      holders.has(holder) === had(holder, name) ? [] : { holder, name, isGiven: holders.has(holder) },
    ),
  );
}
