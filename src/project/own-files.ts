import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import type { FileSet } from "../system/disk/files.ts";
import { hashOf, textAt } from "../system/disk/files.ts";

/** The rest of a project may be its data, of any size. */
const SOURCE_FOLDERS = ["src", "test", "tests", "scripts", "bin"];

function candidatesIn(dir: string): string[] {
  const nested = SOURCE_FOLDERS.filter((folder) => existsSync(path.join(dir, folder))).flatMap(
    (folder) =>
      readdirSync(path.join(dir, folder), { recursive: true, encoding: "utf8" }).map(
        (entry) => `${folder}/${entry.replaceAll(path.sep, "/")}`,
      ),
  );
  return [...readdirSync(dir), ...nested].filter((file) => /\.(m?[tj]s|py)$/.test(file));
}

/** The source files that the owner wrote or edited, given the hashes of those that were rendered. */
export function ownSourceFiles(dir: string, hashes: Record<string, string>): FileSet {
  const files: FileSet = new Map();
  for (const file of candidatesIn(dir)) {
    const text = textAt(path.join(dir, file));
    if (text !== undefined && hashOf(text) !== hashes[file]) files.set(file, text);
  }
  return files;
}
