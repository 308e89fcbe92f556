// The part of lib/ that a project holds a copy of.
import type { Settings } from "../../settings/schema.ts";
import type { Sources } from "../../sources/index.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { libraryPackage } from "../../system/templates.ts";
import { languages } from "../languages/index.ts";

const CORE = ["root", "mcp", "testing"];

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
  const folder = libraryFolderOf(settings);
  const packagesOf = ({ kind }: Sources[number]): string[] => [...CORE, ...kind.packages];

  const files: FileSet = new Map();
  for (const name of new Set(sources.flatMap(packagesOf))) {
    const users = sources.filter((source) => packagesOf(source).includes(name));
    for (const [file, text] of Object.entries(libraryPackage(settings.language, name))) {
      const variants = file.split("/").filter((part) => VARIANTS.includes(part));
      if (users.some(({ traits }) => variants.every((variant) => traits.has(variant)))) {
        files.set(folder + file, text);
      }
    }
  }
  return files;
}
