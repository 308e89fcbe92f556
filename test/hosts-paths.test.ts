import assert from "node:assert/strict";
import { test } from "node:test";
import { choices } from "../src/choices.ts";
import { detectHosts } from "../src/hosts/detect.ts";
import { locate, pathsOf } from "../src/hosts/files.ts";

const homes = { darwin: "/Users/a", linux: "/home/a", win32: "C:\\Users\\a" };

/** A machine that holds just these paths and the folders above them. */
function machine(platform, { env = {}, files = [] } = {}) {
  const { sep } = pathsOf({ platform });
  const under = (folder) => files.filter((file) => file.startsWith(folder + sep));
  return {
    platform,
    home: homes[platform],
    env,
    exists: (file) => files.includes(file) || under(file).length > 0,
    list: (folder) => under(folder).map((file) => file.slice(folder.length + 1).split(sep)[0]),
  };
}

const userFile = (id, ...setup) => locate(id, "user", "", machine(...setup)).file;

test("each host's user file on macOS, Linux and Windows", () => {
  const inApps = (file) => [
    `Library/Application Support/${file}`,
    `.config/${file}`,
    `AppData/Roaming/${file}`,
  ];
  const everywhere = (file) => [file, file, file];
  const expected = {
    "claude-desktop": inApps("Claude/claude_desktop_config.json"),
    "claude-code": everywhere(".claude.json"),
    cursor: everywhere(".cursor/mcp.json"),
    vscode: inApps("Code/User/mcp.json"),
    windsurf: everywhere(".codeium/windsurf/mcp_config.json"),
    trae: inApps("Trae/User/mcp.json"),
    zed: [
      ".config/zed/settings.json",
      ".config/zed/settings.json",
      "AppData/Roaming/Zed/settings.json",
    ],
    codex: everywhere(".codex/config.toml"),
    gemini: everywhere(".gemini/settings.json"),
    cline: everywhere(".cline/data/settings/cline_mcp_settings.json"),
    opencode: everywhere(".config/opencode/opencode.json"),
    goose: [
      ".config/goose/config.yaml",
      ".config/goose/config.yaml",
      "AppData/Roaming/Block/goose/config/config.yaml",
    ],
  };
  for (const id of choices.host) {
    const [mac, linux, windows] = expected[id];
    assert.equal(userFile(id, "darwin"), `/Users/a/${mac}`);
    assert.equal(userFile(id, "linux"), `/home/a/${linux}`);
    assert.equal(userFile(id, "win32"), `C:\\Users\\a\\${windows.replaceAll("/", "\\")}`);
  }
});

test("variables move a file only where its host reads them", () => {
  for (const [id, platform, env, file] of [
    ["claude-code", "linux", { CLAUDE_CONFIG_DIR: "/c" }, "/c/.claude.json"],
    ["codex", "win32", { CODEX_HOME: "D:\\c" }, "D:\\c\\config.toml"],
    ["codex", "linux", { CODEX_HOME: "" }, "/home/a/.codex/config.toml"],
    ["gemini", "linux", { GEMINI_CLI_HOME: "/g" }, "/g/.gemini/settings.json"],
    ["cline", "darwin", { CLINE_MCP_SETTINGS_PATH: "/c.json" }, "/c.json"],
    ["zed", "linux", { XDG_CONFIG_HOME: "/x" }, "/x/zed/settings.json"],
    ["zed", "linux", { XDG_CONFIG_HOME: "x" }, "/home/a/.config/zed/settings.json"],
    ["zed", "darwin", { XDG_CONFIG_HOME: "/x" }, "/Users/a/.config/zed/settings.json"],
    ["opencode", "darwin", { XDG_CONFIG_HOME: "/x" }, "/x/opencode/opencode.json"],
    ["vscode", "win32", { APPDATA: "D:\\r" }, "D:\\r\\Code\\User\\mcp.json"],
  ]) {
    assert.equal(userFile(id, platform, { env }), file);
  }
});

test("a file that is there wins over the usual one", () => {
  for (const [id, platform, file] of [
    [
      "claude-desktop",
      "win32",
      "C:\\Users\\a\\AppData\\Local\\Packages\\Claude_x1\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json",
    ],
    ["opencode", "linux", "/home/a/.config/opencode/opencode.jsonc"],
    ["trae", "darwin", "/Users/a/Library/Application Support/Trae CN/User/mcp.json"],
  ]) {
    assert.equal(userFile(id, platform, { files: [file] }), file);
  }
});

test("an undocumented path is a guess until its folder is there", () => {
  const guesses = (...setup) =>
    choices.host.filter((id) => locate(id, "user", "", machine(...setup)).guessed);
  assert.deepEqual(guesses("darwin"), ["vscode", "trae"]);
  assert.deepEqual(guesses("linux"), ["claude-desktop", "vscode", "trae"]);
  assert.deepEqual(guesses("linux", { files: ["/home/a/.config/Code/User"] }), [
    "claude-desktop",
    "trae",
  ]);
});

test("project files", () => {
  assert.equal(
    locate("cursor", "project", "D:\\p", machine("win32")).file,
    "D:\\p\\.cursor\\mcp.json",
  );
  assert.deepEqual(
    choices.host.filter((id) => !locate(id, "project", "/p", machine("linux"))),
    ["claude-desktop", "windsurf", "cline", "goose"],
  );
});

test("hosts are found by their settings", () => {
  assert.deepEqual(detectHosts(machine("linux", { files: ["/home/a/.config/other"] })), []);
  const files = [
    "/home/a/.claude",
    "/home/a/.cursor",
    "/home/a/.cline",
    "/home/a/.config/goose/config.yaml",
  ];
  assert.deepEqual(detectHosts(machine("linux", { files })), [
    "claude-code",
    "cursor",
    "cline",
    "goose",
  ]);
});
