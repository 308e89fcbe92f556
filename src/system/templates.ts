// The files under templates/, lib/ and schema/, as they were built. A run reads only its own layers.
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";

/** Precompiled code for `.hbs`, JSON text for `domains/*.yaml`, and the file's own text for the rest. */
type Templates = Record<string, string>;

// The bundle lies in dist/. Tests import this file from src/system/.
const DIST = path.join(
  import.meta.dirname,
  import.meta.dirname.endsWith("dist") ? "." : "../../dist",
);

function readBuilt<Content>(name: string): Content {
  return JSON.parse(readFileSync(path.join(DIST, `${name}.json`), "utf8"));
}

/** A package's files, by their paths within lib/<language>/. */
export function libraryPackage(language: string, name: string): Record<string, string> {
  const built = `lib/${language}/${name}`;
  return existsSync(path.join(DIST, `${built}.json`)) ? readBuilt(built) : {};
}

export const editorSchema = (): object => readBuilt("schema/mcp-server.schema");

/** `<group>/<layer>` for each layer, and `domains`. */
export const folders = readBuilt<string[]>("templates/index");

const read = new Map<string, Templates>();

/** A folder's templates, by their paths within it. */
export function templatesIn(folder: string): Templates {
  const templates =
    read.get(folder) ??
    (folders.includes(folder) ? readBuilt<Templates>(`templates/${folder}`) : {});
  read.set(folder, templates);
  return templates;
}
