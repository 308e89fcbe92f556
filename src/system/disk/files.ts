import { hash } from "node:crypto";
import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { UsageError } from "../errors.ts";

/** Text by path, relative and with forward slashes. */
export type FileSet = Map<string, string>;

/** The folder in which a run, named by its process id, stages its changes to a project. */
export const STAGE = /^\.create-mcp-server-(\d+)$/;

export function exists(file: string): boolean {
  try {
    return Boolean(lstatSync(file));
  } catch {
    return false;
  }
}

/** The content of `file`, if it is a file. */
export function textAt(file: string): string | undefined {
  return existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8") : undefined;
}

/** Without what git and editors change by themselves: line endings and the byte order mark. */
export function plainText(text: string): string {
  return text.replace(/^\uFEFF/, "").replaceAll("\r\n", "\n");
}

/** `text` with the line endings and the byte order mark of the file that it replaces. */
export function savedLike(model: string, text: string): string {
  const mark = model.startsWith("\uFEFF") ? "\uFEFF" : "";
  return mark + (model.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

export function hashOf(text: string): string {
  return hash("sha256", plainText(text));
}

/** A free name beside `file` for the user's own version of it. */
export function keptName(file: string): string {
  for (let count = 1; ; count++) {
    const name = `${file}.orig${count > 1 ? count : ""}`;
    if (!exists(name)) return name;
  }
}

/** Whether `file` names a place among a project's files on every system. */
export function isProjectPath(file: string): boolean {
  return file.split("/").every((part) => !/^[. ]*$|^\.git$|[\\:\0]/i.test(part));
}

/** The path from `dir` to `target` with forward slashes, or nothing if `target` is outside it. */
export function pathWithin(dir: string, target: string, paths = path): string | undefined {
  const relative = paths.relative(dir, target);
  const isOutside = relative.split(paths.sep)[0] === ".." || paths.isAbsolute(relative);
  return isOutside ? undefined : relative.replaceAll(paths.sep, "/") || ".";
}

/** Writing in a linked folder would change something that is not the project's. */
export function refuseLinksOut(dir: string, file: string): void {
  let folder = path.dirname(path.join(dir, file));
  while (!existsSync(folder)) folder = path.dirname(folder);
  if (pathWithin(realpathSync(dir), realpathSync(folder))) return;
  throw new UsageError(`${file} is outside the project: a folder on the way to it is a link.`);
}

/** A path that no shell has seen, so its `~` is still there. */
export function typedPath(text: string): string {
  return path.resolve(text.replace(/^~(?=$|[\\/])/, homedir));
}
