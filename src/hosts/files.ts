import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import type { Choice } from "../settings/choices.ts";

export type Scope = "user" | "project";

/** All that a host's paths depend on. */
export interface Machine {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
  exists(file: string): boolean;
  list(folder: string): string[];
}

export function thisMachine(): Machine {
  return {
    platform: process.platform,
    home: homedir(),
    env: process.env,
    exists: existsSync,
    list: (folder) => (existsSync(folder) ? readdirSync(folder) : []),
  };
}

export function pathsOf({ platform }: Pick<Machine, "platform">): path.PlatformPath {
  return platform === "win32" ? path.win32 : path.posix;
}

export function clineFolder(machine: Machine): string {
  return machine.env.CLINE_DIR?.trim() || pathsOf(machine).join(machine.home, ".cline");
}

/** The files in which a host may keep the user's servers, the usual one first. */
function userFiles(id: Choice<"host">, machine: Machine): [string, ...string[]] {
  const { platform, home, env } = machine;
  const { join, isAbsolute } = pathsOf(machine);
  const windows = platform === "win32";
  // The XDG specification has a relative path ignored.
  const xdg = isAbsolute(env.XDG_CONFIG_HOME ?? "") ? env.XDG_CONFIG_HOME : undefined;
  const config = xdg ?? join(home, ".config");
  const macApps = join(home, "Library", "Application Support");
  const roaming = env.APPDATA || join(home, "AppData", "Roaming");
  const apps = windows ? roaming : platform === "darwin" ? macApps : config;
  switch (id) {
    case "claude-desktop": {
      const file = join("Claude", "claude_desktop_config.json");
      // The Windows Store build keeps a private copy, and then ignores the documented file.
      const packages = join(env.LOCALAPPDATA || join(home, "AppData", "Local"), "Packages");
      const stored = (windows ? machine.list(packages) : [])
        .filter((name) => name.startsWith("Claude_"))
        .map((name) => join(packages, name, "LocalCache", "Roaming", file))
        .find((copy) => machine.exists(copy));
      return [stored ?? join(apps, file)];
    }
    case "claude-code":
      return [join(env.CLAUDE_CONFIG_DIR || home, ".claude.json")];
    case "cursor":
      return [join(home, ".cursor", "mcp.json")];
    case "vscode":
      return [join(apps, "Code", "User", "mcp.json")];
    case "windsurf":
      return [join(home, ".codeium", "windsurf", "mcp_config.json")];
    case "trae":
      return [join(apps, "Trae", "User", "mcp.json"), join(apps, "Trae CN", "User", "mcp.json")];
    case "zed":
      if (windows) return [join(roaming, "Zed", "settings.json")];
      return [join(platform === "darwin" ? join(home, ".config") : config, "zed", "settings.json")];
    case "codex":
      return [join(env.CODEX_HOME || join(home, ".codex"), "config.toml")];
    case "gemini":
      return [join(env.GEMINI_CLI_HOME || home, ".gemini", "settings.json")];
    case "cline": {
      const data = env.CLINE_DATA_DIR?.trim() || join(clineFolder(machine), "data");
      const usual = join(data, "settings", "cline_mcp_settings.json");
      return [env.CLINE_MCP_SETTINGS_PATH?.trim() || usual];
    }
    case "opencode":
      return [
        join(config, "opencode", "opencode.json"),
        join(config, "opencode", "opencode.jsonc"),
      ];
    case "goose": {
      const root = env.GOOSE_PATH_ROOT ?? "";
      if (isAbsolute(root)) return [join(root, "config", "config.yaml")];
      if (windows) return [join(roaming, "Block", "goose", "config", "config.yaml")];
      return [join(config, "goose", "config.yaml")];
    }
  }
}

const projectFiles: Partial<Record<Choice<"host">, string[]>> = {
  "claude-code": [".mcp.json"],
  cursor: [".cursor/mcp.json"],
  vscode: [".vscode/mcp.json"],
  trae: [".trae/mcp.json"],
  zed: [".zed/settings.json"],
  codex: [".codex/config.toml"],
  gemini: [".gemini/settings.json"],
  opencode: ["opencode.json", "opencode.jsonc"],
};

export interface Location {
  /** The file to write. */
  file: string;
  /** Every file of this scope that the host may read, `file` included. */
  candidates: string[];
  /** The host does not document this path, and nothing on the machine bears it out. */
  guessed: boolean;
}

export function userLocation(id: Choice<"host">, machine: Machine): Location {
  const candidates = userFiles(id, machine);
  const { dirname } = pathsOf(machine);
  const found =
    candidates.find((file) => machine.exists(file)) ??
    candidates.find((file) => machine.exists(dirname(file)));
  const undocumented =
    id === "vscode" ||
    id === "trae" ||
    (id === "claude-desktop" && machine.platform !== "win32" && machine.platform !== "darwin");
  return { file: found ?? candidates[0], candidates, guessed: undocumented && !found };
}

/** Undefined when the host has no file at this scope. */
export function locate(
  id: Choice<"host">,
  scope: Scope,
  projectDir: string,
  machine: Machine,
): Location | undefined {
  if (scope === "user") return userLocation(id, machine);
  const candidates = (projectFiles[id] ?? []).map((file) =>
    pathsOf(machine).join(projectDir, file),
  );
  const file = candidates.find((each) => machine.exists(each)) ?? candidates[0];
  return file === undefined ? undefined : { file, candidates, guessed: false };
}
