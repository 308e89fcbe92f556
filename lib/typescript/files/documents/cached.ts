// Keeps the text of each document, since a long one is read in many calls.
import { extname } from "node:path";
import { Refusal } from "../../mcp/index.ts";
import { withCache } from "../cache.ts";
import type { DocumentText } from "../document-text.ts";
import { openFile } from "../open.ts";
import { type Entry, versionOf } from "../root.ts";
import { settledVersionOf } from "../survey.ts";
import { extract } from "./extractor.ts";

const MAX_FILE_MIB = 64;

async function readText(entry: Entry, signal?: AbortSignal): Promise<DocumentText> {
  const file = openFile(entry);
  try {
    if (file.size > MAX_FILE_MIB * 1024 * 1024) {
      return { problem: `it is larger than ${MAX_FILE_MIB} MiB` };
    }
    const format = extname(entry.path).slice(1).toLowerCase();
    return await extract({ format, bytes: file.read(0, file.size) }, signal);
  } finally {
    file.close();
  }
}

export function cachedText(entry: Entry, signal?: AbortSignal): Promise<DocumentText> {
  return withCache(entry.root, async (cache): Promise<DocumentText> => {
    const [kept] = cache
      .prepare("SELECT text, problem FROM documents WHERE path = ? AND version = ?")
      .all(entry.path, versionOf(entry.stats));
    if (kept) {
      return kept.problem ? { problem: String(kept.problem) } : { text: String(kept.text) };
    }

    const version = settledVersionOf(entry.stats);
    const found = await readText(entry, signal);
    const [text, problem] = "text" in found ? [found.text, null] : [null, found.problem];
    cache
      .prepare("REPLACE INTO documents VALUES (?, ?, ?, ?)")
      .run(entry.path, version, text, problem);
    return found;
  }).catch((error) => {
    // The file has gone, or cannot be opened.
    if (error instanceof Refusal) {
      return { problem: "it cannot be opened" };
    }
    throw error;
  });
}
