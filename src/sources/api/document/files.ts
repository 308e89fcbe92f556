// Reads one file of a document, from the disk or from a URL.
import { existsSync, realpathSync } from "node:fs";
import path from "node:path";
import type { Document } from "../../../settings/spec/problems.ts";
import { readTextFile } from "../../../settings/spec/text-file.ts";
import { pathWithin } from "../../../system/disk/files.ts";
import { UsageError } from "../../../system/errors.ts";
import { fetchFromHere } from "../../../system/network.ts";

const MIB = 1024 * 1024;
/** For all the files of a document together. */
export const MAX_BYTES = 64 * MIB;
/** YAML takes about fifty times as long to parse as JSON. */
const MAX_YAML_BYTES = 16 * MIB;
/** Documents reuse an anchor far more often than the parser allows by default. */
const MAX_YAML_ALIASES = 10_000;
const FETCH_SECONDS = 60;

export interface SourceFile {
  /** A path, or the URL that answered after any redirects. */
  location: string;
  text: string;
}

export class MissingFile extends UsageError {}

export function isUrl(location: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(location);
}

/** A query may hold a key, so messages leave it out. */
export function shownLocation(location: string): string {
  return isUrl(location) ? location.replace(/\?.*/s, "") : location;
}

async function download(url: string): Promise<SourceFile> {
  const response = await fetchFromHere(url, { signal: AbortSignal.timeout(FETCH_SECONDS * 1000) });
  if (!response.ok) {
    await response.body?.cancel();
    const Kind = response.status === 404 ? MissingFile : Error;
    throw new Kind(`the server answered ${response.status}`);
  }

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_BYTES) {
      throw new Error(`it is over the limit of ${MAX_BYTES / MIB} MiB`);
    }
    chunks.push(chunk);
  }
  const text = new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  return { location: response.url, text };
}

export async function readSourceFile(location: string): Promise<SourceFile> {
  if (!isUrl(location)) {
    if (!existsSync(location)) {
      throw new MissingFile(`${location}: there is no such file.`);
    }
    return { location, text: readTextFile(location, MAX_BYTES) };
  }

  const url = URL.canParse(location) ? new URL(location) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new UsageError(
      "A document's URL must be http or https, with no user or password. Download a private document, and name the file.",
    );
  }
  try {
    return await download(location);
  } catch (error) {
    const { message, cause } = error as Error;
    const reason = cause instanceof Error && cause.message ? cause.message : message;
    throw new (error instanceof MissingFile ? MissingFile : UsageError)(
      `${shownLocation(location)}: cannot be read: ${reason}. Check the URL, or download the document and name the file.`,
    );
  }
}

export async function parseSourceFile({ location, text }: SourceFile): Promise<Document> {
  const name = shownLocation(location);
  if (/^\s*<(!doctype|html)/i.test(text)) {
    throw new UsageError(
      `${name}: this is a web page. Name the JSON or YAML document that it shows.`,
    );
  }

  const { parseJson } = await import("../../../settings/spec/json.ts");
  let placed: Document | undefined;
  const place: Document["place"] = (at) => {
    placed ??= parseJson(name, text);
    return placed.place(at);
  };
  try {
    // Many times faster than the parser that knows lines, which only a message needs.
    return { value: JSON.parse(text), place };
  } catch {
    const isJson = /\.jsonc?$/i.test(name) || (/^\s*\{/.test(text) && !/\.ya?ml$/i.test(name));
    if (isJson) {
      return parseJson(name, text);
    }
  }

  if (text.length > MAX_YAML_BYTES) {
    throw new UsageError(
      `${name}: YAML is limited to ${MAX_YAML_BYTES / MIB} MiB. Use the document's JSON form.`,
    );
  }
  const { parseYaml } = await import("../../../settings/spec/yaml.ts");
  const { keepTextAsWritten } = await import("./yaml-text.ts");
  return parseYaml(name, text, MAX_YAML_ALIASES, keepTextAsWritten);
}

/** The Git repository that holds a file, or else the file's own folder. */
function repositoryOf(file: string): string {
  const folder = path.dirname(realpathSync(file));
  for (let current = folder; ; current = path.dirname(current)) {
    if (existsSync(path.join(current, ".git"))) {
      return current;
    }
    if (current === path.dirname(current)) {
      return folder;
    }
  }
}

/** A stranger's document must not copy the user's other files into a project, or call other hosts. */
export function refuseForeignFile(location: string, root: string): void {
  if (isUrl(root)) {
    const { origin } = new URL(root);
    if (!URL.canParse(location) || new URL(location).origin !== origin) {
      throw new UsageError(`it is outside ${origin}. Download the files into one folder.`);
    }
    return;
  }

  if (isUrl(location)) {
    throw new UsageError(
      "a file cannot refer to a URL. Download that file, and refer to the copy.",
    );
  }
  const repository = repositoryOf(root);
  if (existsSync(location) && !pathWithin(repository, realpathSync(location))) {
    throw new UsageError(
      `it is outside ${repository}. A reference must stay in the document's Git repository or, without one, in its folder.`,
    );
  }
}
