import { HOSTS, type Host } from "../test/support/hosts.ts";

/** The pi that `PI_HOST` names, or the new one. */
export function chosenHost(): Host {
  const wanted = process.env.PI_HOST || "new";
  const host = HOSTS.find(({ name }) => name === wanted.toLowerCase());
  if (host) return host;
  console.error(`PI_HOST must be "old" or "new", not ${JSON.stringify(wanted)}.`);
  process.exit(2);
}
