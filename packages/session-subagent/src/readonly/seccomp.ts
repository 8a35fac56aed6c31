// A read-only mount does not stop a connection to a Unix socket, and behind one Docker, D-Bus or tmux would write for
// the caller. So the Linux sandbox also has this system-call filter, in classic BPF (see seccomp(2)).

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

/** A jump skips that many instructions. */
type Instruction = [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number];

const DENY: Instruction = [RETURN, FAIL_WITH_EPERM];

function allowOnly(values: number[]): Instruction[] {
  return [...values.map((value, at): Instruction => [IF_EQUAL, value, values.length - at]), DENY, [RETURN, ALLOW]];
}

function onCall(call: number, steps: Instruction[]): Instruction[] {
  return [[IF_EQUAL, call, 0, steps.length], ...steps];
}

export function socketFilter(): Buffer {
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
    // Runtimes use pairs as pipes. One of a datagram pair could still send to a named socket.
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
