import path from "node:path";
import type { HostLaunch } from "../../hosts/table.ts";
import { probe } from "../../inspect/check/probe.ts";
import { hideSecrets, secretsInEnvironment, spellingsOf } from "../../inspect/client/secrets.ts";
import { envFileVariables, type Variables } from "../../project/env-file.ts";
import type { Project } from "../../settings/project.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { secretsAmong } from "./variables.ts";

/** What a Windows program needs to start at all; every host passes it on. */
const systemVariables = process.platform === "win32" ? ["SYSTEMROOT", "TEMP"] : [];

/** The entry's variables, and from this shell those that the host will pass on. */
function environmentOf(launch: HostLaunch, project: Project, saved: Variables): Variables {
  const { secrets, hasSeveralSources } = project;
  const env = { ...launch.env };
  for (const name of [...systemVariables, ...secrets]) {
    if (env[name] || saved[name]) continue;

    const value = process.env[name];
    if (value) {
      env[name] = value;
    } else if (secrets.includes(name) && !hasSeveralSources) {
      throw new UsageError(
        `${name} is not set, and the server needs it to start. Put it in the project's .env, or set it in this shell, and run this again.\nNothing was written.`,
      );
    }
  }
  return env;
}

/** Starts the server as the most frugal host would, and returns the number of its tools. */
export async function proveLaunch(launch: HostLaunch, project: Project): Promise<number> {
  const saved = envFileVariables(project.dir);
  const env = environmentOf(launch, project, saved);
  try {
    const { tools } = await probe(launch, { cwd: launch.cwd ?? path.parse(project.dir).root, env });
    return tools;
  } catch (error) {
    if (!(error instanceof Failure) || error.exitCode !== 1) throw error;

    const secrets = [saved, env].flatMap((each) =>
      secretsInEnvironment(each, Object.keys(secretsAmong(each, project))),
    );
    const cause = hideSecrets(error.message, spellingsOf(secrets));
    throw new Failure(
      `The server does not start as a host would start it.\n\n${cause}\n\nNothing was written.`,
    );
  }
}
