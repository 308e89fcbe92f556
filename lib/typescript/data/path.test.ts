import assert from "node:assert/strict";
import { test } from "node:test";
import { cacheFolderOf, type Machine, resolveDataPath } from "./path.ts";

const location = { variable: "MCP_SHOP", defaultPath: "data/store.db", serverName: "shop" };

const linux: Machine = { platform: "linux", env: {}, home: () => "/home/$&", project: "/srv/shop" };
const mac: Machine = { ...linux, platform: "darwin", home: () => "/Users/ada" };
const windows: Machine = {
  platform: "win32",
  env: {},
  home: () => "C:\\Users\\Ada",
  project: "D:\\shop",
};

test("a path starts at the project, at the home folder, or at its own root", () => {
  const cases: [Machine, string, string][] = [
    [linux, "", "/srv/shop/data/store.db"],
    [linux, "../a b.db", "/srv/a b.db"],
    [linux, "/var/a.db", "/var/a.db"],
    [linux, "~/a.db", "/home/$&/a.db"],
    [linux, "~a.db", "/srv/shop/~a.db"],
    [mac, "~", "/Users/ada"],
    [windows, "", "D:\\shop\\data\\store.db"],
    [windows, "~\\a.db", "C:\\Users\\Ada\\a.db"],
    [windows, "E://a.db", "E:\\a.db"],
    [windows, "\\a.db", "D:\\a.db"],
    [windows, "\\\\nas\\share\\a.db", "\\\\nas\\share\\a.db"],
  ];
  for (const [machine, MCP_SHOP, expected] of cases) {
    assert.equal(resolveDataPath(location, { ...machine, env: { MCP_SHOP } }), expected);
  }
});

test("an installed package keeps its data in the user's folder", () => {
  const cases: [Machine, NodeJS.ProcessEnv, string][] = [
    [linux, {}, "/home/$&/.local/share/shop/data/store.db"],
    [linux, { XDG_DATA_HOME: "/xdg" }, "/xdg/shop/data/store.db"],
    [mac, { XDG_DATA_HOME: "/xdg" }, "/Users/ada/Library/Application Support/shop/data/store.db"],
    [windows, {}, "C:\\Users\\Ada\\AppData\\Local\\shop\\data\\store.db"],
    [windows, { LOCALAPPDATA: "L:\\" }, "L:\\shop\\data\\store.db"],
  ];
  for (const [machine, env, expected] of cases) {
    assert.equal(resolveDataPath(location, { ...machine, env, project: undefined }), expected);
  }
});

test("a URL is refused without being quoted", () => {
  const env = { MCP_SHOP: "postgresql://ada:secret@localhost/shop" };
  assert.throws(() => resolveDataPath(location, { ...linux, env }), {
    message: "MCP_SHOP must be a path, not a URL.",
  });
});

test("a cache is in the user's folder for caches", () => {
  const cases: [Machine, NodeJS.ProcessEnv, string][] = [
    [linux, {}, "/home/$&/.cache/mcp-server-cache/shop"],
    [linux, { XDG_CACHE_HOME: "/xdg" }, "/xdg/mcp-server-cache/shop"],
    [linux, { MCP_CACHE: "cache" }, "/srv/shop/cache"],
    [mac, {}, "/Users/ada/Library/Caches/mcp-server-cache/shop"],
    [windows, {}, "C:\\Users\\Ada\\AppData\\Local\\mcp-server-cache\\shop"],
  ];
  for (const [machine, env, expected] of cases) {
    assert.equal(cacheFolderOf("shop", { ...machine, env }), expected);
  }
});
