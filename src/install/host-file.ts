import { randomUUID } from "node:crypto";
import { constants, type Stats } from "node:fs";
import {
  access,
  chmod,
  chown,
  mkdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from "node:fs/promises";
import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Failure, UsageError } from "../errors.ts";
import { type Editor, isRecord, type Keys, ParseProblem, valueAt } from "../hosts/edit/editor.ts";
import { hasComments, jsonEditor } from "../hosts/edit/json.ts";
import type { Host, Value } from "../hosts/table.ts";

/** A host's file as it was read, and the place of one server in it. */
export interface HostFile {
  path: string;
  /** Undefined when there is no file yet. */
  bytes: Buffer | undefined;
  /** Without a byte order mark, which Claude Desktop refuses. */
  text: string;
  editor: Editor;
  keys: Keys;
  /** What stands under the server's name now. */
  entry: unknown;
  notes: string[];
}

async function editorFor({ syntax, tolerates }: Host): Promise<Editor> {
  if (syntax === "toml") return (await import("../hosts/edit/toml.ts")).tomlEditor;
  if (syntax === "yaml") return (await import("../hosts/edit/yaml.ts")).yamlEditor;
  return jsonEditor(tolerates?.includes("trailing commas") ?? false);
}

/** Each parser has its own idea of an object's prototype; a clone has the ordinary one. */
function contentOf(editor: Editor, text: string): unknown {
  return structuredClone(editor.parse(text)) ?? {};
}

function ifMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== "ENOENT") throw new Failure(`Cannot read ${error.path}: ${error.message}`);
}

function decode(file: string, bytes: Buffer | undefined): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8 and run this again.`);
  }
}

/** opencode 2 keeps its servers one level further down. */
function serversKeys({ key }: Host, content: unknown): Keys {
  const nested = key === "mcp" && valueAt(content, [key, "servers"]);
  return isRecord(nested) && Object.values(nested).every(isRecord) ? [key, "servers"] : [key];
}

export async function readHostFile(file: string, host: Host, name: string): Promise<HostFile> {
  const bytes = await readFile(file).catch((error) =>
    ifMissing(Object.assign(error, { path: file })),
  );
  const text = decode(file, bytes);
  const editor = await editorFor(host);
  let content: unknown;
  try {
    content = contentOf(editor, text);
  } catch (error) {
    if (!(error instanceof ParseProblem)) throw error;
    throw new UsageError(`${file}, ${error.message}. Correct that and run this again.`);
  }
  if (!isRecord(content) || !isRecord(valueAt(content, [host.key]) ?? {})) {
    const what = isRecord(content) ? `"${host.key}"` : "the top level";
    throw new UsageError(
      `${file}: ${what} must hold names and their settings, not a list or a single value.`,
    );
  }
  const keys = [...serversKeys(host, content), name];
  const notes =
    host.syntax === "json" && !host.tolerates && hasComments(text)
      ? [`Warning: the file has comments. They were kept, but ${host.title} may refuse them.`]
      : [];
  return { path: file, bytes, text, editor, keys, entry: valueAt(content, keys), notes };
}

/** Goes key by key, so that comments inside an entry survive its update. */
function reconcile(
  editor: Editor,
  text: string,
  keys: Keys,
  now: unknown,
  wanted: unknown,
): string {
  if (isDeepStrictEqual(now, wanted)) return text;
  if (wanted === undefined) return editor.remove(text, keys);
  if (!isRecord(now) || !isRecord(wanted)) return editor.set(text, keys, wanted as Value);
  return Object.keys({ ...wanted, ...now }).reduce(
    (each, key) =>
      reconcile(editor, each, [...keys, key], valueAt(now, [key]), valueAt(wanted, [key])),
    text,
  );
}

/** The file's content apart from the server, and from any parents that hold nothing else. */
function without(content: unknown, [key = "", ...inner]: Keys): Record<string, unknown> {
  const { [key]: value, ...others } = isRecord(content) ? content : {};
  const rest = inner.length > 0 ? without(value, inner) : {};
  return Object.keys(rest).length > 0 ? { ...others, [key]: rest } : others;
}

/** The file's text with this entry, or with none. The result is read back before it is trusted. */
export function withEntry({ path, text, editor, keys, entry }: HostFile, wanted: unknown): string {
  try {
    const edited = reconcile(editor, text, keys, entry, wanted);
    const [before, after] = [contentOf(editor, text), contentOf(editor, edited)];
    const isExact =
      isDeepStrictEqual(valueAt(after, keys), wanted) &&
      isDeepStrictEqual(without(after, keys), without(before, keys));
    if (isExact) return edited;
  } catch (error) {
    if (!(error instanceof ParseProblem)) throw error;
  }
  throw new Failure(
    `${path}: "${keys.join(".")}" cannot be changed without touching something else, such as a repeated key or an alias. Edit it by hand; the config command prints the entry.`,
  );
}

/** Where a chain of links ends, also when nothing is there yet. */
async function linkTarget(file: string): Promise<string> {
  const target = await readlink(file).catch(() => undefined);
  if (target === undefined) return file;
  return linkTarget(path.resolve(await realpath(path.dirname(file)), target));
}

/** Replacing a file needs no right to write it, so a read-only one has to be refused here. */
export async function refuseReadOnly({ path, bytes }: HostFile): Promise<void> {
  if (!bytes) return;
  await access(path, constants.W_OK).catch(() => {
    throw new Failure(
      `${path} is read-only. Make it writable, or add what the config command prints where that file comes from.`,
    );
  });
}

/** Not write-file-atomic: on a full disk it takes a short write for a whole one. */
async function replaceFile(
  file: string,
  data: string | Buffer,
  like: Stats | undefined,
): Promise<void> {
  const draft = `${file}.${randomUUID()}.tmp`;
  try {
    await writeFile(draft, data, { mode: like?.mode, flush: true });
    if (like && process.getuid?.() === 0) await chown(draft, like.uid, like.gid);
    if (like) await chmod(draft, like.mode);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Returns the backup's path, if there was a file to keep. */
export async function writeHostFile(file: HostFile, text: string): Promise<string | undefined> {
  const target = await linkTarget(file.path);
  await mkdir(path.dirname(target), { recursive: true });
  const original = file.bytes && (await stat(target));
  const backup = `${file.path}.create-mcp-server.bak`;
  // The copy may hold other servers' secrets, so it is no more readable than the original.
  if (file.bytes) await replaceFile(backup, file.bytes, original);
  await replaceFile(target, text, original);
  return original && backup;
}
