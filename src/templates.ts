// The files under templates/, as scripts/build.js compiled them. A run reads only its own layers.
import { readFileSync } from "node:fs";
import path from "node:path";

/** Precompiled code for `.hbs`, JSON text for `domains/*.yaml`, and the file's own text for the rest. */
type Templates = Record<string, string>;

function readBuilt<Content>(name: string): Content {
  // This leads to the same place from src/ and from dist/.
  const file = path.join(import.meta.dirname, "..", "dist", "templates", `${name}.json`);
  return JSON.parse(readFileSync(file, "utf8"));
}

/** `<group>/<layer>` for each layer, and `domains`. */
export const folders = readBuilt<string[]>("index");

const read = new Map<string, Templates>();

/** A folder's templates, by their paths within it. */
export function templatesIn(folder: string): Templates {
  const templates =
    read.get(folder) ?? (folders.includes(folder) ? readBuilt<Templates>(folder) : {});
  read.set(folder, templates);
  return templates;
}
