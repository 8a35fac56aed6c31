// `npm run demo`: plays the guide's day, or lets the user type it.
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { chosenHost } from "../scripts/host.ts";
import { openDemo, runDemo } from "./demo.ts";

function refuse(reason: string): never {
  console.error(`${reason}\nUsage: npm run demo -- [--type-it] [--from FOLDER]`);
  process.exit(2);
}

function readOptions(): { "type-it"?: boolean; from?: string } {
  try {
    return parseArgs({ options: { "type-it": { type: "boolean" }, from: { type: "string" } } }).values;
  } catch (error) {
    return refuse(error.message);
  }
}

const { "type-it": isTyped, from } = readOptions();
// npm runs a script in the checkout, and names the user's own folder in INIT_CWD.
const product = from === undefined ? undefined : resolve(process.env.INIT_CWD ?? ".", from);
if (product && !existsSync(join(product, "packages/session-orchestrator")))
  refuse(`${product} is not a copy of this project. \`pi list\` shows the folder of an installed one.`);
if (isTyped && !(process.stdin.isTTY && process.stdout.isTTY)) refuse("--type-it needs a terminal.");

process.exitCode = (await (isTyped ? openDemo : runDemo)(chosenHost(), product)) ? 0 : 1;
