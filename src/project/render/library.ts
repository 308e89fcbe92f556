// The part of lib/ that a project holds a copy of.
import type { Settings } from "../../settings/schema.ts";
import type { Sources } from "../../sources/index.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { libraryPackage } from "../../system/templates.ts";
import { languages } from "../languages/index.ts";

/** A folder with one of these names goes only to the projects that have that trait. */
const VARIANTS = [
  "stdlib",
  "sdk",
  "http",
  "token",
  "oauth",
  "sqlite",
  "postgres",
  "search",
  "documents",
];

/** With a slash at its end. */
export const libraryFolderOf = (settings: Settings): string =>
  `${languages[settings.language].libraryFolder(settings)}/`;

export function libraryOf(sources: Sources): FileSet {
  const [{ settings }] = sources;
  const files = sources.flatMap(({ kind, traits }) => {
    const isUsed = (file: string): boolean =>
      file.split("/").every((folder) => traits.has(folder) || !VARIANTS.includes(folder));
    return ["root", "mcp", "testing", ...kind.packages]
      .flatMap((name) => Object.entries(libraryPackage(settings.language, name)))
      .filter(([file]) => isUsed(file));
  });
  return new Map(files.map(([file, text]) => [libraryFolderOf(settings) + file, text]));
}
