// What a search never shows, unless the call names the file.
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { getAgentDir } from "@mariozechner/pi-coding-agent";
import type { Engine, Hit, Request } from "./engine.ts";

/** pi's logins, keys and servers' tokens, and the places where sessions' and files' text is copied to. */
const PIS_OWN = /^(?:(?:auth|oauth|models|mcp)[^/]*\.json[^/]*$|(?:sessions|outputs|snapshots)\/)/i;
const SECRET_PATH =
  /(?:^|\/)(?:\.env(?:rc|[._-](?!example$|sample$|template$)[^/]*)?|[^/]+\.(?:env|pem|key|p12|pfx)|id_(?:rsa|dsa|ecdsa|ed25519)|\.netrc|\.npmrc)$|\/\.(?:ssh|aws|gnupg|kube)\//i;
/** Only settings count, so `secrets.py` is searched. So is a sample, such as `secrets.example.yml`. */
const CREDENTIALS_FILE =
  /(?:^|[/._-])(?:credentials?|secrets?|client_secret[^/]*|service[_-]?account(?:[_-]?key)?(?=\.json)|firebase-adminsdk[^/]*|kubeconfig)(?:\.(?!example|sample|template)[\w-]+)?\.(?:json[c5]?|ya?ml|toml|ini|cfg|conf|properties|xml|plist|tfvars|txt)$/i;
/** Where Google's clients, Docker and GitHub's CLI keep a login. */
const LOGIN_FILE = /\/(?:token\.json|\.docker\/config\.json|gh\/hosts\.yml)$/i;
/** The start of a private key, also in Base64 as Kubernetes keeps it, or two of its lines. */
const KEY_TEXT =
  /LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJ|FQyBQUklW|PUEVOU1NI)|PRIVATE KEY(?: BLOCK)?-----(?:\\n|[\s"'+,])*[\w+/]{30}|^\W*(?![0-9a-fA-F]{64})[A-Za-z0-9+/]{64,70}\W*\n\W*[A-Za-z0-9+/]{20,70}=*\W*$/m;

export const holdsKey = (code: string): boolean => KEY_TEXT.test(code);

export function isSecret({ file, code }: Pick<Hit, "file" | "code">): boolean {
  const path = file.replaceAll(sep, "/");
  const folder = realPath(getAgentDir());
  const routes = [path.split("/.pi/agent/")[1] ?? "", relative(folder, file).replaceAll(sep, "/")];
  return (
    [SECRET_PATH, CREDENTIALS_FILE, LOGIN_FILE].some((pattern) => pattern.test(path)) ||
    routes.some((route) => PIS_OWN.test(route)) ||
    holdsKey(code) ||
    isLinkedFrom(folder, file)
  );
}

/** People keep pi's files among their dotfiles, and link to them. */
function isLinkedFrom(folder: string, file: string): boolean {
  const entries = existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  return entries.some(
    (entry) => entry.isSymbolicLink() && PIS_OWN.test(entry.name) && realPath(join(folder, entry.name)) === file,
  );
}

function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}

export function withoutSecrets(engine: Engine): Engine {
  const shown = ({ scope }: Request, hits: Hit[]): Hit[] =>
    scope.isFile ? hits : hits.filter((hit) => !isSecret(hit));
  return {
    ...engine,
    search: async (request) => shown(request, await engine.search(request)),
    findRelated: async (request) => shown(request, await engine.findRelated(request)),
  };
}
