import path from "node:path";
import { probe } from "../check/probe.ts";
import { Failure, UsageError } from "../errors.ts";
import type { Launch, Project } from "../settings/project.ts";

/** What a Windows program needs to start at all; every host passes it on. */
const systemVariables = process.platform === "win32" ? ["SYSTEMROOT", "TEMP"] : [];

/** Starts the server as the most frugal host would, and returns the number of its tools. */
export async function proveLaunch(launch: Launch, { dir, secrets }: Project): Promise<number> {
  const env: Record<string, string> = {};
  for (const name of [...systemVariables, ...secrets]) {
    const value = launch.env[name] ?? process.env[name];
    if (value) env[name] = value;
    else if (secrets.includes(name)) {
      throw new UsageError(
        `${name} is not set, and the server needs it to start. Set it in this shell and run this again; its value is written nowhere.\nNothing was written.`,
      );
    }
  }
  try {
    const { tools } = await probe(launch, {
      cwd: path.parse(dir).root,
      env: { ...env, ...launch.env },
    });
    return tools;
  } catch (error) {
    if (!(error instanceof Failure) || error.exitCode !== 1) throw error;
    throw new Failure(
      `The server does not start as a host would start it.\n\n${error.message}\n\nNothing was written.`,
    );
  }
}
