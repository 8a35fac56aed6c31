// Opens pi with the three extensions or, if pi has no model to call, plays the demo.
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { ROOT } from "../test/support/hosts.ts";
import { chosenHost } from "./host.ts";

const NO_DEMO = "--no-demo";
const LOG_IN = `pi has no model credentials, so this was the demo. To use a real model, run
\`npm start -- ${NO_DEMO}\` and type /login, or set a key such as ANTHROPIC_API_KEY.`;

/** pi sees these only as its first argument. */
const SUBCOMMANDS = ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"];
const NEED_NO_MODEL = ["--help", "-h", "--version", "-v", "--list-models", "--export", NO_DEMO];
const MAY_BRING_A_MODEL = ["--api-key", "--agent-dir", "--extension", "-e", "--approve", "-a"];

const host = chosenHost();
const args = process.argv.slice(2);
// npm runs a script in the checkout, with the checkout's tools on the PATH. Neither suits the user's own project.
const path = process.env.PATH?.split(delimiter).filter((dir) => dir !== join(ROOT, "node_modules/.bin"));
const options = { cwd: process.env.INIT_CWD ?? process.cwd(), env: { PATH: path?.join(delimiter) }, reject: false };

async function lacksCredentials(): Promise<boolean> {
  const { all } = await execa(host.node, [host.cli, "--no-session", "--list-models"], {
    ...options,
    stdin: "ignore",
    all: true,
  });
  // A broken models.json also leaves pi without models. Its owner needs pi's error, not a demo.
  return all.includes("No models available") && !all.includes("models.json");
}

const isSubcommand = SUBCOMMANDS.includes(args[0] ?? "");
const isForPi = args.some((arg) => [...NEED_NO_MODEL, ...MAY_BRING_A_MODEL].includes(arg.replace(/=.*/s, "")));

if (!isSubcommand && !isForPi && (await lacksCredentials())) {
  const { runDemo } = await import("../demo/demo.ts");
  process.exitCode = (await runDemo(host)) ? 0 : 1;
  console.log(`\n${LOG_IN}`);
} else {
  const piArgs = isSubcommand ? args : ["-e", ROOT, ...args.filter((arg) => arg !== NO_DEMO)];
  const pi = await execa(host.node, [host.cli, ...piArgs], { ...options, stdio: "inherit" });
  if (pi.exitCode === undefined) console.error(pi.shortMessage);
  process.exitCode = pi.exitCode ?? 1;
}
