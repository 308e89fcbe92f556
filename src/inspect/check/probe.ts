import type { Launch } from "../../settings/project.ts";
import { Failure } from "../../system/errors.ts";
import { StdioConnection } from "../client/stdio.ts";
import { legacyOpening } from "./cases/opening.ts";
import { toolList } from "./cases/tools.ts";
import { runCases } from "./run.ts";
import type { Finding } from "./types.ts";

/**
 * Starts a server as a host would, with `env` and `launch.env` alone, and counts its tools.
 * Throws a Failure that says why, if a host could not use it.
 */
export async function probe(
  launch: Launch,
  options: { cwd: string; env: Record<string, string>; timeout?: number },
): Promise<{ tools: number }> {
  const { cwd, env, timeout = 15_000 } = options;
  const server = new StdioConnection(launch, { cwd, env: { ...env, ...launch.env } });

  try {
    const { outcomes, session } = await runCases([...legacyOpening, toolList], server, {
      era: "legacy",
      timeout,
      startAllowance: timeout,
      mayCall: () => false,
    });
    const failures = outcomes
      .flatMap(({ findings }) => findings)
      .filter(({ level }) => level === "must");
    if (failures.length > 0) {
      throw new Failure(failures.map(diagnosis).join("\n"));
    }
    return { tools: session.lists.tools.length };
  } finally {
    await server.close();
  }
}

function diagnosis({ problem, fix }: Finding): string {
  return `The server does not work: ${problem}\n${fix}`;
}
