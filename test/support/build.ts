// Runs once before the tests. pi loads the published bundles in less time than the source, and most tests start pi.
import { basename, join } from "node:path";
import { execa } from "execa";
import { BUNDLES, PACKAGES } from "./hosts.ts";
import { writeFiles } from "./scratch.ts";

export default async function buildBundles(): Promise<void> {
  const sources = Object.values(PACKAGES);
  // With no "type", as they are published.
  writeFiles(BUNDLES, { "package.json": { pi: { extensions: sources.map((one) => `./${basename(one)}/index.js`) } } });
  await Promise.all(
    sources.map((cwd) => execa("npm", ["run", "build", "--", "--out-dir", join(BUNDLES, basename(cwd))], { cwd })),
  );
}
