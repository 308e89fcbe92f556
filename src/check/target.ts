import { UsageError } from "../errors.ts";
import { loadProject, requireProject } from "../project/load.ts";
import type { Launch } from "../settings/project.ts";
import { commandLine } from "../terminal/shell.ts";
import type { Target } from "./check.ts";
import { HttpConnection } from "./http.ts";
import { LaunchedServer } from "./launch.ts";

export interface NamedTarget extends Target {
  label: string;
  /** Values that must not appear in a report. */
  secrets: string[];
}

/** Anything shorter would hide ordinary words of the report, and protects nothing. */
const SHORTEST_SECRET = 4;

export function projectTarget(dir: string): NamedTarget {
  requireProject(dir, "For any other server: create-mcp-server check -- node server.js");
  const project = loadProject(dir);
  const secrets = project.secrets.map((name) => process.env[name]);
  return stdioTarget(project.launch, project.dir, project.dir, true, secrets);
}

export function commandTarget([command, ...args]: string[]): NamedTarget {
  if (!command) throw new UsageError("Name a command after --, as in: check -- node server.js");
  const label = commandLine([command, ...args]);
  return stdioTarget({ command, args, env: {} }, process.cwd(), label, false, []);
}

function stdioTarget(
  launch: Launch,
  cwd: string,
  label: string,
  isGenerated: boolean,
  secrets: (string | undefined)[],
): NamedTarget {
  const passwords = [...launch.args, process.env.MCP_DATABASE ?? ""].map(
    (text) => /:\/\/[^/:@\s]*:([^/\s]+)@/.exec(text)?.[1],
  );
  return {
    label,
    isGenerated,
    isHttp: false,
    secrets: worthHiding([...secrets, ...passwords, process.env.MCP_TOKEN]),
    connect: () => new LaunchedServer(launch, { cwd, env: { ...process.env, ...launch.env } }),
  };
}

/** No message here repeats its input, which may hold a credential. */
export function urlTarget(address: string, headerLines: string[]): NamedTarget {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url || !["http:", "https:"].includes(url.protocol)) {
    throw new UsageError("--url needs an http or https URL, such as http://localhost:3000/mcp");
  }
  if (url.username || url.password) {
    throw new UsageError("Leave the user and password out of --url. Use MCP_TOKEN or --header.");
  }
  const token = process.env.MCP_TOKEN?.trim();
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
  const values = [...headers.values(), ...url.searchParams.values()];
  const endpoint = { url, headers: Object.fromEntries(headers) };
  return {
    label: url.origin + url.pathname,
    isGenerated: false,
    isHttp: true,
    secrets: worthHiding([
      token,
      ...values.map((value) => value.replace(/^(Bearer|Basic) +/i, "")),
    ]),
    connect: (era) => new HttpConnection(endpoint, era === "modern" ? "2026-07-28" : undefined),
  };
}

function setHeader(headers: Headers, name: string, value: string, complaint: string): void {
  try {
    headers.set(name, value);
  } catch {
    throw new UsageError(complaint);
  }
}

function worthHiding(values: (string | undefined)[]): string[] {
  return values.filter((value): value is string => (value?.length ?? 0) >= SHORTEST_SECRET);
}
