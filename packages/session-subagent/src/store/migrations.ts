// Turns what earlier releases stored into today's shapes, as it is read.

/** The parts of an outcome of version 1 that have changed. Its test verdicts were read from the runners' output. */
interface OutcomeV1 {
  failedCommand?: { command: string; exit: string };
  failedEdit?: string;
  checks?: { kind: "test" | "build"; command: string; passed: boolean; summary: string }[];
  isUntested?: boolean;
}

export function toVersion2(stored: object): object {
  if (!("report" in stored)) return stored;
  const { failedCommand, failedEdit, checks = [], ...rest }: OutcomeV1 & { report: unknown } = stored;
  const exit = failedCommand?.exit.replace("exited with code ", "");
  const failures = [
    ...checks.flatMap(({ passed, command, summary }) => (passed ? [] : { kind: "test", command, status: summary })),
    ...(failedCommand ? [{ kind: "last command", command: failedCommand.command, status: Number(exit) || exit }] : []),
    ...(failedEdit ? [{ kind: "edit", command: failedEdit }] : []),
  ];
  const passed = rest.isUntested
    ? undefined
    : checks.findLast(({ kind, passed }) => kind === "test" && passed)?.command;
  return { ...rest, failures, passed };
}
