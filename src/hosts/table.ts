import type { Choice } from "../settings/choices.ts";
import type { Launch } from "../settings/project.ts";

export type Syntax = "json" | "toml" | "yaml";
export type Value = string | number | boolean | Value[] | Entry;
/** One server's settings in a host's file. */
export interface Entry {
  [key: string]: Value;
}

export interface HostLaunch extends Launch {
  /** Only where the host cannot be given the paths in full. */
  cwd?: string;
}

export interface StdioServer extends HostLaunch {
  name: string;
  /** Names of the variables that the host must pass on. */
  secrets: string[];
}

export interface HttpServer {
  name: string;
  url: string;
  /** The name of the variable that holds the bearer token. */
  token: string | undefined;
}

export interface Host {
  title: string;
  /** One line of Markdown: where to look when the server does not connect. */
  logs: string;
  syntax: Syntax;
  /** What the host's JSON may hold beyond the standard. */
  tolerates?: ("comments" | "trailing commas")[];
  /** The top-level key that holds the servers. */
  key: string;
  stdio(server: StdioServer, reference: Reference): Entry;
  /** Absent when the host's file cannot hold a URL. */
  http?(server: HttpServer, reference: Reference): Entry;
  /** Absent when the host cannot refer to an environment variable. */
  reference?: Reference;
  /** A reference that only some of the host's programs expand, so that none is written. */
  partialReference?: Reference;
  /** Whether the host holds the folder `FILE.lock` while it rewrites its file. */
  locksFile?: boolean;
  /** Matches text that the host would replace in a command, an argument or a variable. */
  expands?: RegExp;
  /** Stands for the open folder in a project's file. */
  workspace?: string;
  reservedNames?: string[];
  /** What makes the host use a new entry. */
  activate: string;
  /** What else an entry in a project's file needs. */
  activateInProject?: string;
}

/** Spells "the value of this environment variable" in a host's own way. */
type Reference = ((variable: string) => string) | undefined;

const plain: Reference = (variable) => `\${${variable}}`;
const prefixed: Reference = (variable) => `\${env:${variable}}`;
const braces = /\$\{[^}]*\}/;
const workspaceFolder = plain("workspaceFolder");

function unlessEmpty(key: string, value: Value[] | Entry): Entry {
  return Object.keys(value).length > 0 ? { [key]: value } : {};
}

function variables({ env, secrets }: StdioServer, reference: Reference): Entry {
  const references = reference ? secrets.map((name) => [name, reference(name)]) : [];
  return { ...env, ...Object.fromEntries(references) };
}

function headers({ token }: HttpServer, reference: Reference): Entry {
  return token && reference ? { headers: { Authorization: `Bearer ${reference(token)}` } } : {};
}

function stdio(extra: Entry = {}): Host["stdio"] {
  return (server, reference) => ({
    ...extra,
    command: server.command,
    args: server.args,
    ...(server.cwd && { cwd: server.cwd }),
    ...unlessEmpty("env", variables(server, reference)),
  });
}

function http(extra: Entry = {}, key = "url"): NonNullable<Host["http"]> {
  return (server, reference) => ({ ...extra, [key]: server.url, ...headers(server, reference) });
}

const common = { syntax: "json", key: "mcpServers", stdio: stdio() } as const;

export const hosts: Record<Choice<"host">, Host> = {
  "claude-desktop": {
    ...common,
    title: "Claude Desktop",
    logs: "`mcp*.log` in `~/Library/Logs/Claude` (macOS) or `%APPDATA%\\Claude\\logs` (Windows)",
    activate: "Quit Claude Desktop completely and open it again.",
  },
  "claude-code": {
    ...common,
    title: "Claude Code",
    logs: "`claude mcp list`; or run `claude --debug=mcp`, then look in `~/.claude/debug/`",
    http: http({ type: "http" }),
    reference: plain,
    expands: braces,
    locksFile: true,
    reservedNames: ["workspace", "computer-use"],
    activate: "See that it connects: claude mcp list",
    activateInProject: "Start Claude Code in the project and approve the server when asked.",
  },
  cursor: {
    ...common,
    title: "Cursor",
    logs: "the Output panel, under MCP Logs",
    stdio: stdio({ type: "stdio" }),
    http: http(),
    reference: prefixed,
    expands: braces,
    workspace: workspaceFolder,
    activate: "Restart Cursor and look for the server in its MCP settings.",
  },
  vscode: {
    ...common,
    title: "VS Code",
    logs: "the command MCP: List Servers, then Show Output",
    tolerates: ["comments", "trailing commas"],
    key: "servers",
    stdio: stdio({ type: "stdio" }),
    http: http({ type: "http" }),
    reference: prefixed,
    expands: braces,
    workspace: workspaceFolder,
    activate: 'Run "MCP: List Servers" in VS Code and start the server.',
  },
  windsurf: {
    ...common,
    title: "Windsurf",
    logs: "the server's row in Cascade's MCP settings",
    http: http({}, "serverUrl"),
    reference: prefixed,
    expands: braces,
    activate: "Restart Windsurf. In Devin Desktop, only the Cascade agent reads this file.",
  },
  trae: {
    ...common,
    title: "Trae",
    logs: "the server's row in Settings, under MCP",
    http: http(),
    expands: braces,
    activate: "Restart Trae and look for the server in its MCP settings.",
    activateInProject: "Turn on project-level MCP in Trae's settings.",
  },
  zed: {
    ...common,
    title: "Zed",
    logs: "`Zed.log` in `~/Library/Logs/Zed` (macOS), `~/.local/share/zed/logs` (Linux) or `%LOCALAPPDATA%\\Zed\\logs` (Windows)",
    tolerates: ["comments", "trailing commas"],
    key: "context_servers",
    http: http(),
    activate: "Look for the server in the settings of Zed's Agent panel.",
  },
  codex: {
    title: "Codex",
    logs: "run `codex -c log_dir=DIR`, then read `codex-tui.log` in that folder",
    syntax: "toml",
    key: "mcp_servers",
    stdio: ({ command, args, env, secrets }) => ({
      command,
      args,
      ...unlessEmpty("env", env),
      ...unlessEmpty("env_vars", secrets),
    }),
    http: ({ url, token }) => ({ url, ...(token && { bearer_token_env_var: token }) }),
    reference: (variable) => variable,
    activate: "See that it is listed: codex mcp list",
    activateInProject: "Codex reads this file only in a project that you have trusted.",
  },
  gemini: {
    ...common,
    title: "Gemini CLI",
    logs: "`gemini mcp list`; or run `gemini --debug` and press F12",
    tolerates: ["comments"],
    http: http({ type: "http" }),
    reference: plain,
    expands: /\$\w+|\$\{[^}]*\}/,
    activate: "See that it connects, in a folder that you trust: gemini mcp list",
  },
  cline: {
    ...common,
    title: "Cline",
    logs: "the extension's MCP Servers panel, or `~/.cline/data/logs/cline.log` for the CLI",
    // Without a timeout, Cline's CLI gives a server three seconds to start.
    stdio: (server, reference) => ({ ...stdio()(server, reference), timeout: 60 }),
    http: http({ type: "streamableHttp" }),
    // The extension and the CLI share one file, and the CLI would pass the reference on as text.
    partialReference: prefixed,
    expands: /\$\{env:[^}]*\}/,
    activate: "Look for the server in Cline's MCP Servers panel.",
  },
  opencode: {
    title: "opencode",
    logs: "`opencode mcp list`, and the files in `~/.local/share/opencode/log/`",
    syntax: "json",
    tolerates: ["comments", "trailing commas"],
    key: "mcp",
    stdio: (server, reference) => ({
      type: "local",
      command: [server.command, ...server.args],
      ...unlessEmpty("environment", variables(server, reference)),
    }),
    http: http({ type: "remote" }),
    reference: (variable) => `{env:${variable}}`,
    expands: /\{(env|file):[^}]*\}/,
    activate: "See that it connects: opencode mcp list",
  },
  goose: {
    title: "Goose",
    logs: "the files in `~/.local/state/goose/logs/`, or `%APPDATA%\\Block\\goose\\data\\logs\\` on Windows",
    syntax: "yaml",
    key: "extensions",
    stdio: ({ name, command, args, env, secrets }) => ({
      enabled: true,
      type: "stdio",
      name,
      cmd: command,
      args,
      ...unlessEmpty("envs", env),
      ...unlessEmpty("env_keys", secrets),
      timeout: 300,
    }),
    http: (server, reference) => ({
      enabled: true,
      type: "streamable_http",
      name: server.name,
      uri: server.url,
      ...headers(server, reference),
      ...(server.token && { env_keys: [server.token] }),
      timeout: 300,
    }),
    reference: plain,
    activate: "Start a new Goose session.",
  },
};
