// What a server will find in its .env, and which values must not be shown.
import { readFileSync } from "node:fs";
import path from "node:path";
import { encodingOf, parseDotenv } from "../../lib/typescript/mcp/dotenv.ts";
import type { Project } from "../settings/project.ts";
import { textAt } from "../system/disk/files.ts";
import { loadLock } from "./load.ts";

export type Variables = Record<string, string>;

export const ENV_FILE = ".env";

/** Passes over a line that it cannot read. The server reports that when it starts. */
export function parseEnvFile(bytes: Buffer): Variables {
  const { variables } = parseDotenv(new TextDecoder(encodingOf(bytes)).decode(bytes));
  return Object.fromEntries(variables);
}

/** The variables that the server in `dir` takes from its .env. */
export function envFileVariables(dir: string): Variables {
  const file = path.join(dir, ENV_FILE);
  // A project of 0.1.0, whose lock has format 1, reads no .env until it is updated.
  if (textAt(file) === undefined || loadLock(dir)?.format === 1) return {};
  return parseEnvFile(readFileSync(file));
}

/** A variable that nobody has declared is taken for a secret. */
export function isSecret(name: string, { secrets, variables, launch }: Project): boolean {
  if (secrets.includes(name)) return true;
  return variables.find((each) => each.name === name)?.secret ?? !(name in launch.env);
}
