// Makes what is on disk ready to start, and says how to start it.
import { randomBytes } from "node:crypto";
import path from "node:path";
import fs from "fs-extra";
import { isInside } from "../../hosts/host-launch.ts";
import { buildIfStale, buildProject, hasCompiler } from "../../project/build.ts";
import { envFileVariables } from "../../project/env-file.ts";
import { loadApplied } from "../../project/load.ts";
import type { Invocation, Project } from "../../settings/project.ts";
import { Failure } from "../../system/errors.ts";
import { secretsInEnvironment, spellingsOf } from "../client/secrets.ts";

export interface Start extends Invocation {
  env: NodeJS.ProcessEnv;
  secrets: string[];
}

/** All servers share it, so that one takes the answer to a question that the one before it asked. */
const STATE_KEY = randomBytes(32).toString("hex");

/** The compiler's own numbering: its messages about syntax are the 1000s. */
const SYNTAX_ERROR = /\berror TS1\d{3}:/;

/** Python trusts its cache if a file has the same size and was saved in the same second. */
export function forgetBytecode(dir: string, saved: string[]): void {
  for (const file of saved.filter((each) => each.endsWith(".py"))) {
    const cache = path.join(dir, path.dirname(file), "__pycache__");
    const prefix = `${path.basename(file, ".py")}.`;
    const names = fs.existsSync(cache) ? fs.readdirSync(cache) : [];
    for (const name of names.filter((each) => each.startsWith(prefix))) {
      fs.removeSync(path.join(cache, name));
    }
  }
}

/**
 * Builds a Node 20 project, and returns the compiler's messages about types. Like a newer Node, it
 * goes on in spite of those, but not after a syntax error, where the output is only a guess.
 */
export async function build(
  dir: string,
  saved: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  if (loadApplied(dir).settings.node !== "20" || !hasCompiler(dir)) return;

  // A file that is renamed into place keeps its time, so its output may look fresh.
  const isSourceSaved = saved.some((file) => isInside("src", file) || file === "tsconfig.json");
  try {
    await (isSourceSaved ? buildProject(dir, signal) : buildIfStale(dir, signal));
  } catch (error) {
    if (!(error instanceof Failure) || SYNTAX_ERROR.test(error.message)) throw error;
    return error.message;
  }
}

/** The server reads .env itself, so nothing that the file sets may reach it from the launch. */
export function startOf(project: Project, python: string | undefined): Start {
  const { dir, launch, language } = project;
  if (isInside(dir, launch.command) && !fs.existsSync(launch.command)) {
    throw new Failure("its .venv is missing. Install the dependencies as README.md says.");
  }

  const saved = envFileVariables(dir);
  const defaults = Object.entries(launch.env).filter(([name]) => !saved[name]);
  const hasStateKey = [saved, launch.env, process.env].some((each) => each.MCP_STATE_KEY?.trim());
  const usesSystemPython = language === "python" && !isInside(dir, launch.command);
  const declared = project.variables.filter(({ secret }) => secret).map(({ name }) => name);
  const secrets = [saved, process.env].flatMap((each) =>
    secretsInEnvironment(each, [...project.secrets, ...declared]),
  );
  return {
    command: usesSystemPython && python ? python : launch.command,
    args: launch.args,
    env: {
      ...Object.fromEntries(defaults),
      ...process.env,
      ...(!hasStateKey && { MCP_STATE_KEY: STATE_KEY }),
    },
    // The log is searched a line at a time, and a private key has many.
    secrets: spellingsOf(secrets.flatMap((secret) => secret.split("\n"))),
  };
}
