import assert from "node:assert/strict";
import { test } from "node:test";
import { detectHosts } from "../src/hosts/detect.ts";
import { locate, pathsOf } from "../src/hosts/files.ts";
import { stablePath } from "../src/project/languages/stable-path.ts";
import { choices } from "../src/settings/choices.ts";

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
    ["cline", "linux", { CLINE_DIR: "/c" }, "/c/data/settings/cline_mcp_settings.json"],
    [
      "cline",
      "linux",
      { CLINE_DIR: "/c", CLINE_DATA_DIR: "/d" },
      "/d/settings/cline_mcp_settings.json",
    ],
    ["goose", "win32", { GOOSE_PATH_ROOT: "D:\\g" }, "D:\\g\\config\\config.yaml"],
    ["goose", "linux", { GOOSE_PATH_ROOT: "g" }, "/home/a/.config/goose/config.yaml"],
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

test("an interpreter is named by a link that outlives an upgrade, and never by one shell's", () => {
  const brew = "/opt/homebrew/Cellar/node/24.1.0/bin/node";
  const keg = "/usr/local/Cellar/node@22/22.18.0_1/bin/node";
  const python = "/opt/homebrew/Cellar/python@3.12/3.12.4/bin/python3.12";
  const fnm = "/home/a/.fnm/node-versions/v24.1.0/installation/bin/node";
  const nix = "/nix/store/x1-nodejs-24.1.0/bin/node";
  const windowsFnm = "C:\\fnm\\node-versions\\v24.1.0\\installation\\node.exe";
  const windowsShell = "C:\\Local\\fnm_multishells\\12_34\\node.exe";
  const scoop = "C:\\scoop\\apps\\nodejs\\24.1.0\\node.exe";
  const links = {
    "/opt/homebrew/bin/node": brew,
    "/opt/homebrew/opt/node/bin/node": brew,
    "/usr/local/bin/node": "/usr/local/Cellar/node/24.1.0/bin/node",
    "/usr/local/opt/node@22/bin/node": keg,
    "/opt/homebrew/opt/python@3.12/bin/python3.12": python,
    "/work/.venv/bin/python3.12": python,
    "/work/.venv/pyvenv.cfg": "/work/.venv/pyvenv.cfg",
    "/run/user/1/fnm_multishells/12_34/bin/node": fnm,
    "/home/a/.nix-profile/bin/node": nix,
    "/snap/node/current/bin/node": "/snap/node/1045/bin/node",
    [windowsShell]: windowsFnm,
    "C:\\scoop\\apps\\nodejs\\current\\node.exe": scoop,
  };
  const searchPath =
    "/work/.venv/bin:/run/user/1/fnm_multishells/12_34/bin:/usr/local/bin:/home/a/.nix-profile/bin";
  for (const [program, expected] of [
    ["/usr/bin/node", "/usr/bin/node"],
    [brew, "/opt/homebrew/bin/node"],
    [keg, "/usr/local/opt/node@22/bin/node"],
    [python, "/opt/homebrew/opt/python@3.12/bin/python3.12"],
    [fnm, fnm],
    [nix, "/home/a/.nix-profile/bin/node"],
    ["/snap/node/1045/bin/node", "/snap/node/current/bin/node"],
    [windowsShell, windowsFnm],
    [scoop, "C:\\scoop\\apps\\nodejs\\current\\node.exe"],
  ]) {
    const platform = program.startsWith("C:") ? "win32" : "darwin";
    assert.equal(
      stablePath(program, { platform, searchPath, resolve: (file) => links[file] }),
      expected,
    );
  }
});
