// The hosts' own ways to add a server for a user: a link to open, or a command to run.
import type { Choice } from "../settings/choices.ts";
import type { Project } from "../settings/project.ts";
import { hostEntry } from "./entry.ts";
import { headersOf, variablesOf } from "./entry-fields.ts";
import { unicodeEscape } from "./format.ts";
import type { Entry } from "./table.ts";

/** URLSearchParams would write a space as "+", which these hosts do not all read back. */
function query(values: Record<string, string>): string {
  return Object.entries(values)
    .map(([key, value]) => `${key}=${encodeURIComponent(value)}`)
    .join("&");
}

function base64(entry: Entry): string {
  return Buffer.from(JSON.stringify(entry)).toString("base64");
}

export function installLink(
  id: Choice<"host">,
  project: Project,
  url?: string,
): string | undefined {
  const { name } = project;
  const { entry } = hostEntry(id, project, { url });
  if (!entry) return undefined;
  switch (id) {
    case "cursor":
      return `cursor://anysphere.cursor-deeplink/mcp/install?${query({ name, config: base64(entry) })}`;
    case "vscode":
      return `vscode:mcp/install?${encodeURIComponent(JSON.stringify({ name, ...entry }))}`;
    case "trae":
      return `trae://trae.ai-ide/mcp-import?${query({ type: url ? "http" : "stdio", name, config: base64(entry) })}`;
    default:
      // Goose has links too, but refuses one that starts anything but npx, uvx and the like.
      return undefined;
  }
}

function flags(flag: string, pairs: Record<string, string>, separator: string): string[] {
  return Object.entries(pairs).flatMap(([key, value]) => [flag, key + separator + value]);
}

/**
 * PowerShell hands an argument to a batch file, such as code.cmd, without escaping it. So quotes
 * get their backslash here, and what cmd would split at or act on becomes a JSON escape.
 */
function jsonForBatchFile(json: string): string {
  return json.replace(/[\s&|<>^%!()]/g, unicodeEscape).replace(/(\\*)"/g, '$1$1\\"');
}

/** Undefined when the host has no such command, or when it could not write the whole entry. */
export function addCommand(
  id: Choice<"host">,
  project: Project,
  url?: string,
  platform: NodeJS.Platform = process.platform,
): string[] | undefined {
  const { name, launch } = project;
  const { entry } = hostEntry(id, project, { url });
  if (!entry) return undefined;
  const env = flags("--env", variablesOf(entry), "=");
  const headers = (separator: string): string[] => flags("--header", headersOf(entry), separator);
  const start = [launch.command, ...launch.args];
  switch (id) {
    case "claude-code": {
      const rest = url
        ? ["--transport", "http", name, url, ...headers(": ")]
        : [name, ...env, "--", ...start];
      return ["claude", "mcp", "add", "--scope", "user", ...rest];
    }
    case "vscode": {
      const json = JSON.stringify({ name, ...entry });
      return ["code", "--add-mcp", platform === "win32" ? jsonForBatchFile(json) : json];
    }
    case "codex": {
      if (entry.env_vars) return undefined;
      const token = entry.bearer_token_env_var;
      const auth = token ? ["--bearer-token-env-var", String(token)] : [];
      return [
        "codex",
        "mcp",
        "add",
        name,
        ...(url ? ["--url", url, ...auth] : [...env, "--", ...start]),
      ];
    }
    case "gemini": {
      const rest = url
        ? ["--transport", "http", name, url, ...headers(": ")]
        : [name, launch.command, ...env, "--", ...launch.args];
      return ["gemini", "mcp", "add", "--scope", "user", ...rest];
    }
    case "cline":
      return url || env.length > 0 || entry.cwd
        ? undefined
        : ["cline", "mcp", "install", name, "--yes", "--", ...start];
    case "opencode":
      return [
        "opencode",
        "mcp",
        "add",
        name,
        ...(url ? ["--url", url, ...headers("=")] : [...env, "--", ...start]),
      ];
    default:
      return undefined;
  }
}
