import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { type Editor, type Keys, ParseProblem, valueAt } from "../../hosts/edit/editor.ts";
import { hasComments, jsonEditor } from "../../hosts/edit/json.ts";
import type { Host, Value } from "../../hosts/table.ts";
import { Failure, UsageError } from "../../system/errors.ts";
import { isObject } from "../../system/json.ts";

const SAVE_MS = 50;
const READ_ATTEMPTS = 20;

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
  if (syntax === "toml") return (await import("../../hosts/edit/toml.ts")).tomlEditor;
  if (syntax === "yaml") return (await import("../../hosts/edit/yaml.ts")).yamlEditor;
  return jsonEditor(tolerates?.includes("trailing commas") ?? false);
}

/** Each parser has its own idea of an object's prototype; a clone has the ordinary one. */
function contentOf(editor: Editor, text: string): unknown {
  return structuredClone(editor.parse(text)) ?? {};
}

function readBytes(file: string): Promise<Buffer | undefined> {
  return readFile(file).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw new Failure(`Cannot read ${file}: ${error.message}`);
    return undefined;
  });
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
  return isObject(nested) && Object.values(nested).every(isObject) ? [key, "servers"] : [key];
}

/** A host that saves in place leaves half a file for a moment, which is no syntax error. */
export async function readHostFile(file: string, host: Host, name: string): Promise<HostFile> {
  for (let attempt = 1; ; attempt++) {
    const bytes = await readBytes(file);
    try {
      return await parseHostFile(file, bytes, host, name);
    } catch (error) {
      await sleep(SAVE_MS);
      if (attempt === READ_ATTEMPTS || isDeepStrictEqual(await readBytes(file), bytes)) throw error;
    }
  }
}

async function parseHostFile(
  file: string,
  bytes: Buffer | undefined,
  host: Host,
  name: string,
): Promise<HostFile> {
  const text = decode(file, bytes);
  const editor = await editorFor(host);
  let content: unknown;
  try {
    content = contentOf(editor, text);
  } catch (error) {
    if (!(error instanceof ParseProblem)) throw error;
    throw new UsageError(`${file}, ${error.message}. Correct that and run this again.`);
  }
  if (!isObject(content) || !isObject(valueAt(content, [host.key]) ?? {})) {
    const what = isObject(content) ? `"${host.key}"` : "the top level";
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
  if (!isObject(now) || !isObject(wanted)) return editor.set(text, keys, wanted as Value);
  return Object.keys({ ...wanted, ...now }).reduce(
    (each, key) =>
      reconcile(editor, each, [...keys, key], valueAt(now, [key]), valueAt(wanted, [key])),
    text,
  );
}

/** The file's content apart from the server, and from any parents that hold nothing else. */
function without(content: unknown, [key = "", ...inner]: Keys): Record<string, unknown> {
  const { [key]: value, ...others } = isObject(content) ? content : {};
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
