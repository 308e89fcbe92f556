// What a server will find in its .env, and which values must not be shown.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { parseEnv } from "node:util";
import { textAt } from "../disk/files.ts";
import type { Project } from "../settings/project.ts";

export type Variables = Record<string, string>;

export const ENV_FILE = ".env";

/** A project of 0.1.0 reads no .env until it is updated. Its runtime then knows this switch. */
function readsEnvFile(dir: string): boolean {
  const source = path.join(dir, "src");
  const files = existsSync(source)
    ? readdirSync(source, { recursive: true, encoding: "utf8" })
    : [];
  return [...files.map((file) => path.join("src", file)), "bin/server.js", "server.py"]
    .filter((file) => /\.(ts|js|py)$/.test(file))
    .some((file) => textAt(path.join(dir, file))?.includes("MCP_NO_ENV_FILES"));
}

/** The variables that the server in `dir` takes from its .env. */
export function envFileVariables(dir: string): Variables {
  const file = path.join(dir, ENV_FILE);
  if (textAt(file) === undefined || !readsEnvFile(dir)) return {};
  return parseEnv(new TextDecoder().decode(readFileSync(file))) as Variables;
}

/** A variable that nobody has declared is taken for a secret. */
export function isSecret(name: string, { secrets, variables, launch }: Project): boolean {
  if (secrets.includes(name)) return true;
  return variables.find((each) => each.name === name)?.secret ?? !(name in launch.env);
}
