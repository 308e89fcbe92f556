// Renders a plan to files. Pure: the same settings give the same files on every machine.
//
// A template is templates/<group>/<layer>/<path>. The group and each part of the layer's name
// (`records+sqlite`) is a trait, and the layer applies to projects that have them all.
import runtime from "handlebars/runtime.js";
import type { Plan } from "../plan/derive.ts";
import { type Added, addedView } from "../project/added.ts";
import { type Settings, traitsOf } from "../settings/schema.ts";
import type { Domain } from "../spec/domain.ts";
import { folders, templatesIn } from "../templates.ts";
import { type Partials, runTemplate } from "./helpers.ts";
import { viewOf } from "./view.ts";

const precompiled = (runtime as unknown as typeof Handlebars).template;

/** Text by path, relative and with forward slashes. */
export type FileSet = Map<string, string>;

/** A template that renders to nothing leaves no file, but these are empty by nature. */
const PYTHON_MARKER = /(^|\/)(__init__\.py|py\.typed)$/;

interface Manifest {
  [key: string]: unknown;
}

const isManifest = (value: unknown): value is Manifest =>
  typeof value === "object" && value !== null && !Array.isArray(value);

function merged(base: Manifest, addition: Manifest): Manifest {
  const result = { ...base };
  for (const [key, value] of Object.entries(addition)) {
    const old = result[key];
    const both = isManifest(old) && isManifest(value) ? merged(old, value) : value;
    // npm sorts dependencies whenever it writes them, which would look like an edit.
    const isSorted = /dependencies$/i.test(key) && isManifest(both);
    result[key] = isSorted
      ? Object.fromEntries(Object.entries(both).sort(([a], [b]) => (a < b ? -1 : 1)))
      : both;
  }
  return result;
}

/** The files in `<name>.d/` of all layers make `<name>`, in the order of their own names. */
function assemble(file: string, parts: string[]): string {
  if (!file.endsWith(".json"))
    return parts.filter((text) => text.trim()).join(file.endsWith(".md") ? "\n" : "");
  return `${JSON.stringify(parts.map((text): Manifest => JSON.parse(text)).reduce(merged, {}), null, 2)}\n`;
}

/** A template may include those in its group's partials/ folder. */
function partialsOf(group: string): Partials {
  const partials = Object.entries(templatesIn(`${group}/partials`)).flatMap(([file, template]) =>
    typeof template === "function" ? [[file.replace(/\.hbs$/, ""), precompiled(template())]] : [],
  );
  return Object.fromEntries(partials);
}

export function renderTemplate(name: string, view: object, file: string): string {
  const [group = "", layer, ...rest] = name.split("/");
  const template = templatesIn(`${group}/${layer}`)[rest.join("/")];
  if (template === undefined) throw new Error(`There is no template ${name}`);
  if (typeof template === "string") return template;
  try {
    return runTemplate(precompiled(template()), view, file, partialsOf(group));
  } catch (error) {
    throw new Error(`templates/${name}: ${(error as Error).message}`, { cause: error });
  }
}

export function render(
  settings: Settings,
  domain: Domain,
  plan: Plan,
  added: Added[] = [],
): FileSet {
  const traits = traitsOf(settings);
  const view = { ...viewOf(settings, domain, plan), added: addedView(added, settings.language) };
  const pieces = new Map<string, string>();
  const layers = folders.filter((folder) => folder.split(/[/+]/).every((each) => traits.has(each)));
  const sources = layers.flatMap((layer) =>
    Object.keys(templatesIn(layer)).map((path) => ({ layer, path })),
  );
  for (const { layer, path } of sources) {
    const piece = path
      .replace(/\.hbs$/, "")
      .replace(/__([a-z]+)__/g, (whole, key: string) => view.lang.paths[key] ?? whole);
    if (pieces.has(piece)) throw new Error(`Two layers render ${piece}`);
    const text = renderTemplate(`${layer}/${path}`, view, piece.replace(/\.d\/[^/]+$/, ""));
    // The one import in which Node 20 differs.
    pieces.set(
      piece,
      traits.has("node20") && piece.endsWith(".ts") ? withSqliteDropIn(text) : text,
    );
  }

  const parts = new Map<string, string[]>();
  const files: FileSet = new Map();
  for (const [piece, text] of [...pieces].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const whole = /^(.+)\.d\/[^/]+$/.exec(piece)?.[1];
    if (whole) parts.set(whole, [...(parts.get(whole) ?? []), text]);
    if (whole || text.trim() || PYTHON_MARKER.test(piece)) files.set(whole ?? piece, text);
  }
  for (const [file, texts] of parts) files.set(file, assemble(file, texts));
  return files;
}

/** Packages are imported after Node's own modules, so the line moves below them. */
function withSqliteDropIn(text: string): string {
  return text.replace(
    /^(import [^;]+ from )"node:sqlite";\n((?:import [^;]+ from "node:[^;]+;\n)*)/m,
    '$2$1"@photostructure/sqlite";\n',
  );
}
