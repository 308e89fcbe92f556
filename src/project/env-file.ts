// What a server will find in its .env, and which values must not be shown.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Project } from "../settings/project.ts";
import { textAt } from "../system/disk/files.ts";

export type Variables = Record<string, string>;

export const ENV_FILE = ".env";

/** The servers' own grammar. Node's parser differs from it, and from one version to the next. */
const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=(?:[ \t]*"((?:[^"\\]|\\[\s\S])*)"|[ \t]*'([^']*)'|(.*?)(?=[ \t]#|$))/gm;
const ENCODINGS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be" };

/** Passes over a line that it cannot read. The server reports that when it starts. */
export function parseEnvFile(bytes: Buffer): Variables {
  const text = new TextDecoder(ENCODINGS[bytes.toString("hex", 0, 2)]).decode(bytes);
  const variables: Variables = {};
  for (const match of text.replace(/\r\n?/g, "\n").matchAll(ASSIGNMENT)) {
    const [, name = "", escaped, quoted, bare = ""] = match;
    const unescaped = escaped?.replace(/\\([n"\\])/g, (_, sign) => (sign === "n" ? "\n" : sign));
    variables[name] = unescaped ?? quoted ?? bare.trim();
  }
  return variables;
}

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
  return parseEnvFile(readFileSync(file));
}

/** A variable that nobody has declared is taken for a secret. */
export function isSecret(name: string, { secrets, variables, launch }: Project): boolean {
  if (secrets.includes(name)) return true;
  return variables.find((each) => each.name === name)?.secret ?? !(name in launch.env);
}
