import { chosenHost } from "../scripts/host.ts";
import { runDemo } from "./demo.ts";

process.exitCode = (await runDemo(chosenHost())) ? 0 : 1;
