// .mcp-server.lock: what was rendered, so that an update can tell the user's edits from its own.
import { createHash } from "node:crypto";
import { version } from "../../package.json";
import type { FileSet } from "../render/render.ts";

export const LOCK_FILE = ".mcp-server.lock";
export const LOCK_FORMAT = 1;

/** Line endings do not count, since git may change them on checkout. */
export function hashOf(text: string): string {
  return createHash("sha256").update(text.replaceAll("\r\n", "\n")).digest("hex");
}

export function lockText(files: FileSet): string {
  const hashes = Object.fromEntries([...files].map(([file, text]) => [file, hashOf(text)]));
  return `${JSON.stringify({ format: LOCK_FORMAT, generator: version, files: hashes }, null, 2)}\n`;
}
