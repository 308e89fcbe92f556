// The three ways to name a server: a generated project, a command, and a URL.

import { envFileVariables } from "../../project/env-file.ts";
import { loadProject, requireProject } from "../../project/load.ts";
import type { Project } from "../../settings/project.ts";
import { UsageError } from "../../system/errors.ts";
import { commandLine } from "../../system/terminal/shell.ts";
import type { Connection } from "./connection.ts";
import { HttpConnection } from "./http.ts";
import type { Era } from "./protocol.ts";
import {
  credentialIn,
  hideSecrets,
  passwordsIn,
  secretsInEnvironment,
  spellingsOf,
} from "./secrets.ts";
import { StdioConnection } from "./stdio.ts";

export interface Target {
  label: string;
  /** Values that must not appear in output. */
  secrets: string[];
  /** Set if the server is a generated project. */
  project?: Project;
  isHttp?: boolean;
  connect(era: Era): Connection;
}

/** The environment to run a project's code in, and the values in it that must not be shown. */
export function projectEnvironment(project: Project): {
  env: NodeJS.ProcessEnv;
  secrets: string[];
} {
  // The real environment wins over .env, which wins over the project's local settings.
  const saved = envFileVariables(project.dir);
  const defaults = Object.entries(project.launch.env).filter(([name]) => !saved[name]);
  const env = { ...Object.fromEntries(defaults), ...process.env };

  const secretVariables = project.variables.filter(({ secret }) => secret);
  const declared = [...project.secrets, ...secretVariables.map(({ name }) => name)];
  const environments = [process.env, project.launch.env, saved];
  const secrets = spellingsOf(environments.flatMap((each) => secretsInEnvironment(each, declared)));
  return { env, secrets };
}

export function projectTarget(dir: string, commandName = "call"): Target {
  requireProject(dir, `For any other server: create-mcp-server ${commandName} -- node server.js`);
  const project = loadProject(dir);
  const { env, secrets } = projectEnvironment(project);
  return {
    label: project.dir,
    secrets,
    project,
    connect: () => new StdioConnection(project.launch, { cwd: project.dir, env }),
  };
}

export function commandTarget([command, ...args]: string[]): Target {
  if (!command) {
    throw new UsageError("Name a command after --, as in: -- node server.js");
  }
  const secrets = spellingsOf([
    ...secretsInEnvironment(process.env, []),
    ...args.flatMap(passwordsIn),
  ]);
  return {
    label: commandLine([command, ...args].map((word) => hideSecrets(word, secrets))),
    secrets,
    connect: () => new StdioConnection({ command, args }, { cwd: process.cwd(), env: process.env }),
  };
}

/** No message here repeats its input, which may hold a credential. */
export function urlTarget(address: string, headerLines: string[], patience: number): Target {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError("--url needs an http or https URL, such as http://localhost:3000/mcp");
  }
  if (url.username || url.password) {
    throw new UsageError("Leave the user and password out of --url. Use MCP_TOKEN or --header.");
  }

  const token = process.env.MCP_TOKEN?.trim() ?? "";
  const headers = new Headers();
  for (const line of headerLines) {
    const [, name = "", value = ""] = /^([^:]*):(.*)$/s.exec(line) ?? [];
    setHeader(headers, name.trim(), value, '--header needs the form "Name: value", on one line.');
  }
  if (token && !headers.has("authorization")) {
    setHeader(
      headers,
      "authorization",
      `Bearer ${token}`,
      "MCP_TOKEN is not a valid header value.",
    );
  }

  const values = [token, ...headers.values(), ...url.searchParams.values()];
  const endpoint = { url, headers: Object.fromEntries(headers), patience };
  return {
    label: url.origin + url.pathname,
    secrets: spellingsOf(values.map(credentialIn)),
    isHttp: true,
    connect: (era) => new HttpConnection(endpoint, era),
  };
}

function setHeader(headers: Headers, name: string, value: string, complaint: string): void {
  try {
    headers.set(name, value);
  } catch {
    throw new UsageError(complaint);
  }
}
