// Where the data is on disk.
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { Refusal } from "../mcp/index.ts";

const { existsSync } = process.getBuiltinModule("node:fs");

const setting = process.env.MCP_DATABASE || "data/store.db";
if (/^\w{2,}:\/\//.test(setting)) {
  throw new Refusal("MCP_DATABASE must be a path, not a URL.");
}

function userDataFolder(): string {
  const { LOCALAPPDATA, XDG_DATA_HOME } = process.env;
  if (process.platform === "win32") {
    return LOCALAPPDATA || path.join(homedir(), "AppData", "Local");
  }
  if (process.platform === "darwin") {
    return path.join(homedir(), "Library", "Application Support");
  }
  return XDG_DATA_HOME || path.join(homedir(), ".local", "share");
}

// An installed package has neither of these, and what is put into it is lost at its next update.
const project = fileURLToPath(new URL("../..", import.meta.url));
const isInstalled = !["src/main.ts", "data"].some((each) => existsSync(path.join(project, each)));

/** Hosts start servers in any folder and without a shell, so `~` and relative paths are ours to resolve. */
export const dataPath = path.resolve(
  isInstalled ? path.join(userDataFolder(), "notes") : project,
  setting.replace(/^~(?=$|[\\/])/, homedir),
);
