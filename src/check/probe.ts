import { StdioConnection } from "../client/stdio.ts";
import { Failure } from "../errors.ts";
import type { Launch } from "../settings/project.ts";
import type { Finding } from "./driver.ts";
import { runCases, suite } from "./driver.ts";

/**
 * Starts a server as a host would, with `env` and `launch.env` alone, and counts its tools.
 * Throws a Failure that says why, if a host could not use it.
 */
export async function probe(
  launch: Launch,
  options: { cwd: string; env: Record<string, string>; timeout?: number },
): Promise<{ tools: number }> {
  const { cwd, env, timeout = 15_000 } = options;
  const cases = suite.cases.filter(
    (each) => each.opens || each.keep === "tools" || (each.group === "opening" && each.message),
  );
  const server = new StdioConnection(launch, { cwd, env: { ...env, ...launch.env } });
  try {
    const { outcomes, session } = await runCases({ ...suite, cases }, server, {
      era: "legacy",
      timeout,
      mayCall: () => false,
    });
    const findings = outcomes.flatMap((outcome) => outcome.findings);
    if (findings.length > 0) throw new Failure(findings.map(diagnosis).join("\n"));
    return { tools: session.lists.tools.length };
  } finally {
    await server.close();
  }
}

function diagnosis({ problem, fix }: Finding): string {
  return `The server does not work: ${problem}\n${fix}`;
}
