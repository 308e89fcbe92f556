// Files as resources: their content, their list and the completion of a path.
import type { Body, Page } from "../mcp/index.ts";
import { filesBelow } from "./ignored.ts";
import { collectPage, type Step } from "./paging.ts";
import { readPart } from "./read.ts";
import { type Entry, locate, type Root, unlessRefused, uriOf } from "./root.ts";
import { entriesIn } from "./tree.ts";

/** One more than a client is sent, so that it learns that there are more. */
const MAX_COMPLETIONS = 101;

export interface ListedFile {
  uri: string;
  name: string;
}

/** A resource has no pages, so a long one points to the tool that has. */
export async function readResource(file: Entry, signal?: AbortSignal): Promise<Body> {
  const part = await readPart(file, {}, signal);
  const { size, mimeType, nextCursor } = part;
  const readTool = `${file.root.toolPrefix}_read`;

  if ("text" in part) {
    let { text } = part;
    if (part.note) {
      text += `\n[${part.note}]`;
    }
    if (nextCursor) {
      text += `\n[Cut short. For the rest, call ${readTool} with cursor ${nextCursor}]`;
    }
    return { mimeType, text };
  }

  if (nextCursor) {
    const text = `[${size} bytes of binary data are too many for a resource. Call ${readTool}.]`;
    return { mimeType: "text/plain", text };
  }
  return { mimeType, blob: part.bytes.toString("base64") };
}

async function* listedFiles(root: Root, cursor?: string): AsyncGenerator<Step<ListedFile>> {
  for await (const { position, item: file } of filesBelow(root.top(), cursor)) {
    yield { position, item: file && { uri: uriOf(file), name: file.path } };
  }
}

export function listResources(root: Root, cursor?: string): Promise<Page<ListedFile>> {
  return collectPage(listedFiles(root, cursor));
}

/** Completes one name at a time, as a shell does. */
export async function completePath(root: Root, typed: string): Promise<string[]> {
  const folderPath = typed.slice(0, typed.lastIndexOf("/") + 1);
  const folder = unlessRefused(() => locate(root, folderPath));
  if (!folder?.stats?.isDirectory()) {
    return [];
  }

  const paths: string[] = [];
  for await (const { names, stats } of entriesIn(folder, typed.slice(folderPath.length))) {
    const path = `${folderPath}${names.at(-1)}${stats.isDirectory() ? "/" : ""}`;
    if (!path.startsWith(typed) || paths.length === MAX_COMPLETIONS) {
      break;
    }
    paths.push(path);
  }
  return paths;
}
