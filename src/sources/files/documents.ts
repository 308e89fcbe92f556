// Whether a folder is worth the libraries that read documents.
import { type Dirent, readdirSync } from "node:fs";
import path from "node:path";

const DOCUMENT_NAME = /\.(pdf|docx|xlsx|pptx)$/i;
/** A root may be a whole disk. */
const MAX_ENTRIES = 50_000;

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // The server will pass over it too.
    return [];
  }
}

/** It looks at the upper folders first, and not into hidden ones or installed packages. */
export function holdsDocuments(root: string): boolean {
  const folders = [root];
  let count = 0;
  for (const folder of folders) {
    const entries = entriesOf(folder).filter(({ name }) => !/^\.|^node_modules$/.test(name));
    for (const entry of entries) {
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
      else if (DOCUMENT_NAME.test(entry.name)) return true;
    }
    count += entries.length;
    if (count > MAX_ENTRIES) break;
  }
  return false;
}
