import { show } from "../../client/json.ts";
import { StdioConnection } from "../../client/stdio.ts";
import type { Session } from "../session.ts";
import type { Exchange } from "../types.ts";

const EXIT_TIMEOUT = 5000;

export async function awaitExit({ connection, options }: Session): Promise<Exchange[]> {
  const timeout = Math.min(options.timeout, EXIT_TIMEOUT);
  connection.endInput();
  const ended = await connection.until(() => connection.ended, timeout);
  const problem = `the server was still running ${timeout / 1000} s after its input ended`;
  return connection.wasAbandoned ? [] : [{ problem: ended ? undefined : problem }];
}

export async function readExitCode({ connection }: Session): Promise<Exchange[]> {
  if (!(connection instanceof StdioConnection) || !connection.ended || connection.wasAbandoned) {
    return [];
  }
  const { exitCode } = connection.child;
  return [{ problem: exitCode === 0 ? undefined : `the exit code is ${show(exitCode)}` }];
}
