// Tells when a command's result may be caused by the sandbox, so that the worker does not take it for a fact about the
// user's machine.
import { runningParts } from "../text/shell.ts";

const PROCESSES = /^(ps|pgrep|pidof|pstree|top|lsof|fuser|kill|pkill|killall)\b/;
const SOCKETS = /^(docker|podman|systemctl|journalctl|tmux|psql|pg_isready|mysql|pm2)\b/;
const NETWORK = /^(curl|wget|nc|ping|dig|ss|netstat|ssh|redis-cli)\b(?!.* --(help|version))/;
const NO_CONNECTION =
  /connection refused|ECONNREFUSED|network is unreachable|ENETUNREACH|could not resolve|EAI_AGAIN|failure in name resolution|TypeError: fetch failed/i;
const NO_WRITE = /read-only file system|\bEROFS\b|unable to open database|readonly database/i;
/** The errors that a program gets when the sandbox refuses a Unix socket. */
const NO_SOCKET = /\[Errno 1\] Operation not permitted|\b(listen|connect) EPERM\b/;
/** macOS gives this one error for all that its sandbox denies. */
const NOT_PERMITTED = /operation not permitted|\bEPERM\b/i;
/** bash 3.2, which macOS ships, ignores `TMPDIR` for these. Other shells use the same folders, so they stay closed. */
const NO_HERE_DOCUMENT = /cannot create temp file for here.document/;
/** What may stand before a program's name. */
const LEAD = /^(?:(?:if|then|elif|else|do|while|until|sudo|time|env|xargs|timeout \S+|\w+=\S*|[!({]) +|\(|\/\S*\/)*/;

function findLimit(
  command: string,
  output: string,
  hasFailed: boolean,
  hasNetwork: boolean,
  platform: string,
): string | undefined {
  const substituted = [...command.replace(/'[^']*'/g, "").matchAll(/\$\(([^()]*)\)/g)].map(([, inner = ""]) => inner);
  const parts = [command, ...substituted].flatMap(runningParts).map((part) => part.replace(LEAD, ""));
  const runs = (program: RegExp): boolean => parts.some((part) => program.test(part));
  // Error messages in the output of a command that only shows text, such as `cat`, are just text.
  const says = (words: RegExp): boolean => (hasFailed || parts.length > 0) && words.test(output);
  if (!hasNetwork && (runs(NETWORK) || says(NO_CONNECTION)))
    return "the sandbox has no network, not even to this machine's servers";
  if (runs(PROCESSES)) return "the sandbox hides other processes";
  if (platform === "darwin" && says(NOT_PERMITTED))
    return `the sandbox can write only in $TMPDIR, and cannot reach local sockets${hasNetwork ? "" : " or the network"}`;
  if ((runs(SOCKETS) && !/--(help|version)/.test(command)) || says(NO_SOCKET))
    return "the sandbox cannot reach local sockets";
  return says(NO_WRITE) ? "the sandbox can write only in $TMPDIR" : undefined;
}

/** What to tell the worker of a command's result, if the sandbox may have caused it. */
export function explainResult(
  command: string,
  output: string,
  hasFailed: boolean,
  hasNetwork: boolean,
  platform: string = process.platform,
): string | undefined {
  if (command.includes("<<") && NO_HERE_DOCUMENT.test(output))
    return "[Read-only sandbox: this bash cannot use << or <<< here. Pipe the text from printf instead.]";
  const why = findLimit(command, output, hasFailed, hasNetwork, platform);
  return why && `[Read-only sandbox: ${why}. Draw no conclusion from that; report that it needs a write worker.]`;
}
