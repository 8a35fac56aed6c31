// Whether pi hides thinking on the screen. It tells extensions neither of the setting nor of its toggle key.

import type { ExtensionAPI } from "@mariozechner/pi-coding-agent";
import { sessionOf } from "./reach.ts";

let isHidden = false;

export const isThinkingHidden = (): boolean => isHidden;

/**
 * Watches pi save each toggle. Reading the setting again would not do: pi saves it for the user, so a project's own
 * value would still be read, while pi's screen follows the toggle.
 */
export function followThinkingSetting(pi: ExtensionAPI): void {
  let restore: (() => void) | undefined;
  pi.on("session_start", (_event, ctx) => {
    restore?.();
    const settings = sessionOf(ctx)?.settingsManager;
    if (!settings) return;
    const { setHideThinkingBlock } = settings;
    isHidden = settings.getHideThinkingBlock();
    settings.setHideThinkingBlock = (hide) => {
      isHidden = hide;
      setHideThinkingBlock.call(settings, hide);
    };
    restore = () => Object.assign(settings, { setHideThinkingBlock });
  });
  pi.on("session_shutdown", () => void restore?.());
}
