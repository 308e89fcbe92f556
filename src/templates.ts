// The files under templates/, as scripts/build.js compiled them. A run loads only its own layers.
import { createRequire } from "node:module";

/** Precompiled for `.hbs`, JSON text for `domains/*.yaml`, and the file's own text for the rest. */
export type Template = string | (() => TemplateSpecification);

const load = createRequire(import.meta.url);

/** `<group>/<layer>` for each layer, and `domains`. */
export const folders: string[] = load("#templates/index");

/** A folder's templates, by their paths within it. */
export function templatesIn(folder: string): Record<string, Template> {
  return folders.includes(folder) ? load(`#templates/${folder}`) : {};
}
