// Runs pi's shell under the operating system's sandbox, where only a private temporary folder can be written.

import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type BashOperations, createLocalBashOperations, getShellConfig } from "@mariozechner/pi-coding-agent";

const ARCHITECTURES: Record<string, { audit: number; socket: number; socketpair: number }> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53 },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199 },
};
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const [ALLOW, FAIL_WITH_EPERM] = [0x7fff0000, 0x00050001];
const [AF_INET, AF_INET6, AF_NETLINK] = [2, 10, 16];
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf];
const IO_URING_SETUP = 425;
const FIRST_X32_CALL = 0x40000000;

/** One instruction of a seccomp filter. For a jump, the last two numbers say how many instructions to skip. */
type Instruction = [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number];

const DENY: Instruction = [RETURN, FAIL_WITH_EPERM];

function allowOnly(values: number[]): Instruction[] {
  return [...values.map((value, at): Instruction => [IF_EQUAL, value, values.length - at]), DENY, [RETURN, ALLOW]];
}

function onCall(call: number, steps: Instruction[]): Instruction[] {
  return [[IF_EQUAL, call, 0, steps.length], ...steps];
}

function socketFilter(): Buffer {
  const calls = ARCHITECTURES[process.arch];
  if (!calls) throw new Error(`${process.arch} is not supported`);
  const program: Instruction[] = [
    // The 32-bit interfaces number their calls differently, and io_uring opens sockets without any.
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, calls.audit, 1],
    DENY,
    [LOAD, CALL],
    [IF_AT_LEAST, FIRST_X32_CALL, 0, 1],
    DENY,
    ...onCall(IO_URING_SETUP, [DENY]),
    ...onCall(calls.socket, [[LOAD, FIRST_ARGUMENT], ...allowOnly([AF_INET, AF_INET6, AF_NETLINK])]),
    // Runtimes use socket pairs as pipes, so those are allowed. Datagram pairs are not, since they can send to a named
    // socket.
    ...onCall(calls.socketpair, [
      [LOAD, SECOND_ARGUMENT],
      [AND, SOCK_TYPE_MASK],
      ...allowOnly([SOCK_STREAM, SOCK_SEQPACKET]),
    ]),
    [RETURN, ALLOW],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, operand, skipIfTrue = 0, skipIfFalse = 0], at) => {
    bytes.set([code, 0, skipIfTrue, skipIfFalse], at * 8);
    bytes.writeUInt32LE(operand, at * 8 + 4);
  });
  return bytes;
}

const PROBE_SECONDS = 10;

function bubblewrap(temp: string, network: boolean, cwd: string): string[] {
  return [
    ..."bwrap --ro-bind / / --dev /dev --proc /proc --remount-ro /proc".split(" "),
    ...["--bind", temp, temp],
    // Without this, bwrap silently moves to the home folder if it cannot see this one, as under /dev/shm.
    ...["--chdir", cwd],
    // Root would otherwise keep the right to mount again. A new session has no terminal to type into.
    ..."--unshare-all --cap-drop ALL --new-session --die-with-parent --seccomp 3".split(" "),
    ...(network ? ["--share-net"] : []),
    "--",
  ];
}

const SEATBELT = `(version 1) (deny default)
(allow file-read* process-exec process-fork sysctl-read)
(allow signal (target same-sandbox)) (allow process-info* (target same-sandbox))
(allow file-write* (subpath (param "TEMP")))
(allow file-write-data (literal "/dev/null") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))`;
const SEATBELT_NETWORK = `(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder")
  (control-name "com.apple.netsrc"))
(allow system-socket (socket-domain AF_SYSTEM))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd"))`;

function seatbelt(temp: string, network: boolean): string[] {
  return ["/usr/bin/sandbox-exec", "-D", `TEMP=${temp}`, "-p", SEATBELT + (network ? SEATBELT_NETWORK : "")];
}

/** Points the caches and temporary files of test runners and compilers at the sandbox's own folder. */
function scratchVariables(temp: string, env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const folders = [
    "GOCACHE",
    "CARGO_TARGET_DIR",
    "MYPY_CACHE_DIR",
    "RUFF_CACHE_DIR",
    "UV_CACHE_DIR",
    "HYPOTHESIS_STORAGE_DIRECTORY",
    "COVERAGE_FILE",
    "npm_config_cache",
    // On macOS, /usr/bin/git and python3 are shims that keep a cache in this file.
    "xcrun_db",
  ];
  return {
    ...Object.fromEntries(folders.map((name) => [name, join(temp, name)])),
    TMPDIR: temp,
    PYTHONDONTWRITEBYTECODE: "1",
    PYTEST_ADDOPTS: `${env.PYTEST_ADDOPTS ?? ""} -o ${JSON.stringify(`cache_dir=${join(temp, "pytest")}`)}`,
  };
}

export interface Sandbox extends BashOperations {
  /** The one folder that its commands can write. */
  temp: string;
  remove(): Promise<void>;
}

export function createSandbox({ network, shellPath }: { network: boolean; shellPath?: string }): Sandbox {
  const isLinux = process.platform === "linux";
  if (!isLinux && process.platform !== "darwin") throw new Error(`there is none on ${process.platform}`);
  const filter = isLinux ? socketFilter() : "";
  const { shell, args } = getShellConfig(shellPath);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "pi-read-")));
  const [temp, filterFile] = [join(root, "tmp"), join(root, "filter")];
  mkdirSync(temp);
  writeFileSync(filterFile, filter);

  return {
    temp,
    // pi starts the process, so that abort, timeouts and quitting end it like any other command. It takes only a
    // script, so the arguments travel in variables, and no shell outside the sandbox ever parses them.
    exec(command, cwd, options) {
      const wrapper = isLinux ? bubblewrap(temp, network, cwd) : seatbelt(temp, network);
      const variables = [...wrapper, shell, ...args, command].map((value, at) => [`PI_ARG_${at}`, value]);
      const names = variables.map(([name]) => name);
      const script = `set -- ${names.map((name) => `"$${name}"`).join(" ")}
        ${isLinux ? 'exec 3<"$PI_FILTER"' : ""}
        unset PI_FILTER ${names.join(" ")}; exec "$@"`;
      const env = {
        ...options.env,
        ...Object.fromEntries(variables),
        PI_FILTER: filterFile,
        ...scratchVariables(temp, options.env),
      };
      return createLocalBashOperations({ shellPath: "/bin/sh" }).exec(script, cwd, { ...options, env });
    },
    async remove() {
      const remove = (): Promise<void> => rm(root, { recursive: true, force: true, maxRetries: 3 });
      await remove().catch(async () => {
        // Some tools leave folders that even their owner may not empty.
        await (await import("execa")).execa("chmod", ["-R", "u+rwx", root], { reject: false });
        await remove();
      });
    },
  };
}

async function probe(): Promise<string | undefined> {
  let sandbox: Sandbox | undefined;
  let output = "";
  try {
    sandbox = createSandbox({ network: false });
    const onData = (data: Buffer): void => {
      output += data;
    };
    const { exitCode } = await sandbox.exec("true", "/", { onData, env: process.env, timeout: PROBE_SECONDS });
    if (exitCode === 127) return "bubblewrap is not installed";
    return exitCode === 0 ? undefined : output.trim() || `exit code ${exitCode}`;
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  } finally {
    await sandbox?.remove();
  }
}

let probed: Promise<string | undefined> | undefined;

/** Why the sandbox does not work on this machine. Undefined if it does. */
export function findSandboxProblem(): Promise<string | undefined> {
  probed ??= probe();
  return probed;
}
