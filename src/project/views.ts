// A view is a page named after its tool. Only the folder says which views a project has.
import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import type { Settings } from "../settings/schema.ts";
import { languages } from "./languages/index.ts";

/** The names of the files in a folder of the source, without their extension. Helpers are left out. */
export function namesInFolder(
  dir: string,
  settings: Settings,
  folder: string,
  extension: RegExp,
): string[] {
  const full = path.join(dir, languages[settings.language].sourceFolder(settings), folder);
  const files = existsSync(full) ? readdirSync(full) : [];
  return files
    .filter((file) => extension.test(file) && !/^[_.]/.test(file))
    .map((file) => file.replace(extension, ""));
}

export function viewFileOf(tool: string, settings: Settings): string {
  return `${languages[settings.language].sourceFolder(settings)}/views/${tool}.html`;
}

export function toolsWithViews(dir: string, settings: Settings): string[] {
  return namesInFolder(dir, settings, "views", /\.html$/);
}
