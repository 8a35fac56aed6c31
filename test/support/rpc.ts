import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Scratch } from "./scratch.ts";

/** Waits until `probe` gives something, and returns it. */
export async function until<T>(probe: () => T, what = String(probe)): Promise<NonNullable<T>> {
  for (const deadline = performance.now() + 90_000; performance.now() < deadline; await sleep(10)) {
    const value = probe();
    if (value) return value;
  }
  throw new Error(`Gave up waiting for ${what}`);
}

/** Drives one pi in RPC mode, which has dialogs and notices as the terminal does. `answer` replies to dialogs. */
export function startRpc(pi: Scratch, args: string[] = [], answer?: (dialog) => object | Promise<object>) {
  const child = pi.start(["--mode", "rpc", ...args], { stdin: "pipe", buffer: { stdout: false } });
  const events = [];
  const write = (message: object) => child.stdin.write(`${JSON.stringify(message)}\n`);
  let lastId = 0;

  createInterface({ input: child.stdout }).on("line", async (line) => {
    const event = JSON.parse(line);
    if (event.type !== "message_update") events.push(event);
    if (event.type === "extension_ui_request" && ["confirm", "select", "input"].includes(event.method)) {
      write({ type: "extension_ui_response", id: event.id, ...((await answer?.(event)) ?? { cancelled: true }) });
    }
  });

  async function send(type: string, fields: object = {}) {
    const id = String(++lastId);
    write({ id, type, ...fields });
    const response = await until(() => events.findLast((event) => event.type === "response" && event.id === id), type);
    if (!response.success) throw new Error(`${type}: ${response.error}`);
    return response.data;
  }

  const runEnd = pi.host.name === "new" ? "agent_settled" : "agent_end";
  const finishedRuns = () => events.filter(({ type }) => type === runEnd).length;

  return {
    child,
    events,
    send,
    finishedRuns,
    /** Sends a prompt and waits for the run to end. */
    async prompt(message: string, fields: object = {}) {
      const before = finishedRuns();
      await send("prompt", { message, ...fields });
      await until(() => finishedRuns() > before, `the end of "${message}"`);
    },
    /** Runs an extension's slash command. */
    command: (message: string) => send("prompt", { message }),
    notices: (): string[] => events.filter(({ method }) => method === "notify").map(({ message }) => message),
    quit() {
      child.stdin.end();
      return child;
    },
  };
}
