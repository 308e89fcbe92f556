// .mcp-server.lock: what was rendered, so that an update can tell the user's edits from its own.
import { parse as parseToml } from "smol-toml";
import { version } from "../../package.json";
import type { Settings } from "../settings/schema.ts";
import type { FileSet } from "../system/disk/files.ts";
import { hashOf } from "../system/disk/files.ts";
import type { Added } from "./added.ts";
import type { Lock } from "./lock-schema.ts";
import { libraryFolderOf } from "./render/library.ts";

export const LOCK_FILE = ".mcp-server.lock";
export const LOCK_FORMAT = 2;

/** The files that are compared key by key. */
const MANIFESTS = ["package.json", "pyproject.toml", "server.json", "manifest.json"];

/** False for a project of 0.1.0 or 0.2.0, which has the library among its own source. */
export const holdsLibrary = ({ files, settings }: Lock): boolean =>
  Object.keys(files).some((file) => file.startsWith(libraryFolderOf(settings)));

export function lockOf(files: FileSet, settings: Settings, added: Added[]): Lock {
  const manifests = [...files]
    .filter(([file]) => MANIFESTS.includes(file))
    .map(([file, text]) => [file, file.endsWith(".json") ? JSON.parse(text) : parseToml(text)]);
  return {
    format: LOCK_FORMAT,
    generator: version,
    files: Object.fromEntries([...files].map(([file, text]) => [file, hashOf(text)])),
    manifests: Object.fromEntries(manifests),
    added,
    settings,
  };
}

/** One line for each file, manifest, addition and setting, which keeps it short and mergeable. */
export function lockText(lock: Lock): string {
  const lines = (value: unknown, depth: number): string => {
    if (depth === 2 || typeof value !== "object" || value === null) return JSON.stringify(value);
    const isList = Array.isArray(value);
    const indent = "  ".repeat(depth);
    const members = Object.entries(value).map(
      ([key, item]) =>
        `\n${indent}  ${isList ? "" : `${JSON.stringify(key)}: `}${lines(item, depth + 1)}`,
    );
    const inside = members.length > 0 ? `${members.join(",")}\n${indent}` : "";
    return isList ? `[${inside}]` : `{${inside}}`;
  };
  const files = Object.fromEntries(Object.entries(lock.files).sort(([a], [b]) => (a < b ? -1 : 1)));
  // Without undefined values, which JSON does not have.
  return `${lines(JSON.parse(JSON.stringify({ ...lock, files })), 0)}\n`;
}
