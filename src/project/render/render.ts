// Renders a plan to files. Pure: the same settings give the same files on every machine.
//
// A template is templates/<group>/<layer>/<path>. The group and each part of the layer's name
// (`records+sqlite`) is a trait, and the layer applies to projects that have them all. A layer
// that names a kind applies to each source that has them all, with that source's scope.

import { runInThisContext } from "node:vm";
import runtime from "handlebars/runtime.js";
import { kinds, type Sources, traitsOf } from "../../sources/index.ts";
import type { Plan } from "../../sources/plan/derive.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import { isObject } from "../../system/json.ts";
import { folders, templatesIn } from "../../system/templates.ts";
import { withConfirmation } from "./confirmation.ts";
import { type Partials, runTemplate } from "./helpers.ts";
import { type Scope, scopesOf } from "./scope.ts";

/** A template that renders to nothing leaves no file, but these are empty by nature. */
const PYTHON_MARKER = /(^|\/)(__init__\.py|py\.typed)$/;

/** A name that starts with an underscore is a helper's. */
const TOOL_NAME = /\/tools\/([^_/][^/]*)\.(ts|py)$/;

interface Manifest {
  [key: string]: unknown;
}

function merged(base: Manifest, addition: Manifest): Manifest {
  const result = { ...base };
  for (const [key, value] of Object.entries(addition)) {
    const old = result[key];
    const both = isObject(old) && isObject(value) ? merged(old, value) : value;
    // npm sorts dependencies whenever it writes them, which would look like an edit.
    const isSorted = /dependencies$/i.test(key) && isObject(both);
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

const evaluated = new Map<string, Handlebars.TemplateDelegate>();

function templateFrom(code: string): Handlebars.TemplateDelegate {
  const template =
    evaluated.get(code) ??
    (runtime as unknown as typeof Handlebars).template(runInThisContext(code));
  evaluated.set(code, template);
  return template;
}

/** A template may include those in its group's partials/ folder. */
function partialsOf(group: string): Partials {
  const partials = Object.entries(templatesIn(`${group}/partials`))
    .filter(([file]) => file.endsWith(".hbs"))
    .map(([file, code]) => [file.replace(/\.hbs$/, ""), templateFrom(code)]);
  return Object.fromEntries(partials);
}

export function renderTemplate(name: string, scope: object, file: string): string {
  const [group = "", layer, ...rest] = name.split("/");
  const template = templatesIn(`${group}/${layer}`)[rest.join("/")];
  if (template === undefined) throw new Error(`There is no template ${name}`);
  if (!name.endsWith(".hbs")) return template;
  try {
    return runTemplate(templateFrom(template), scope, file, partialsOf(group));
  } catch (error) {
    throw new Error(`templates/${name}: ${(error as Error).message}`, { cause: error });
  }
}

/** One file that a template makes: its path, and what it reads. */
interface Target {
  path: string;
  scope: object;
  /** It is the file of a tool that must ask first. */
  confirms?: boolean;
}

/** A path with `__plural__`, `__prompt__`, `__resource__` or `__tool__` is one file for each. */
function repeated(path: string, scope: Scope): Target[] {
  const each = (mark: string, name: string, more: object): Target => ({
    path: path.replace(mark, name),
    scope: { ...scope, ...more },
  });
  if (path.includes("__plural__")) {
    return (scope.entities ?? []).map((entity) => each("__plural__", entity.plural, { entity }));
  }
  if (path.includes("__prompt__")) {
    return scope.prompts.map((prompt) => each("__prompt__", prompt.name, { prompt }));
  }
  if (path.includes("__resource__")) {
    return scope.resources.map((resource) => each("__resource__", resource.name, { resource }));
  }
  if (path.includes("__tool__")) {
    return scope.tools.map((tool) => each("__tool__", tool.name, { tool }));
  }
  return [{ path, scope }];
}

function targetsOf(template: string, scope: Scope): Target[] {
  const path = template
    .replace(/\.hbs$/, "")
    .replace(/\.test\.ts$/, (ending) => scope.lang.testEnding ?? ending)
    .replace(/__([a-z]+)__/g, (whole, key: string) => scope.lang.paths[key] ?? whole)
    .replace("//", "/");
  const isInTools = /^src\/(__package__\/)?tools\//.test(template);

  return repeated(path, scope).flatMap((target) => {
    const name = isInTools && TOOL_NAME.exec(target.path)?.[1];
    if (!name) return target;
    // A tool that the plan leaves out has no file.
    const tool = scope.tools.find((each) => each.name === name);
    if (!tool) return [];
    return { path: target.path, scope: { ...target.scope, tool }, confirms: tool.confirms };
  });
}

/** A file, or a part of one. */
type Piece = [path: string, text: string];

function piecesOf(layers: string[], scope: Scope): Piece[] {
  const pieces = new Map<string, string>();
  for (const layer of layers) {
    for (const template of Object.keys(templatesIn(layer))) {
      for (const { path, scope: own, confirms } of targetsOf(template, scope)) {
        const text = renderTemplate(`${layer}/${template}`, own, path.replace(/\.d\/[^/]+$/, ""));
        if (!text.trim() && !PYTHON_MARKER.test(template)) continue;
        if (pieces.has(path)) throw new Error(`Two layers render ${path}`);
        pieces.set(path, confirms ? withConfirmation(path, text) : text);
      }
    }
  }
  return [...pieces];
}

function filesOf(all: Piece[]): FileSet {
  const pieces = new Map<string, string>();
  for (const [path, text] of all) {
    if ((pieces.get(path) ?? text) !== text) {
      throw new UsageError(`Two sources would write ${path}. Rename one, or its spec.`);
    }
    pieces.set(path, text);
  }

  const parts = new Map<string, string[]>();
  const files: FileSet = new Map();
  for (const [path, text] of [...pieces].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const whole = /^(.+)\.d\/[^/]+$/.exec(path)?.[1];
    if (whole) parts.set(whole, [...(parts.get(whole) ?? []), text]);
    files.set(whole ?? path, text);
  }
  for (const [file, texts] of parts) files.set(file, assemble(file, texts));
  return files;
}

const traitsIn = (layer: string): string[] => layer.split(/[/+]/);

const isOfSource = (layer: string): boolean =>
  kinds.some(({ name }) => traitsIn(layer).includes(name));

const layersWith = (traits: ReadonlySet<string>): string[] =>
  folders.filter((layer) => traitsIn(layer).every((trait) => traits.has(trait)));

/** `hasViews` is the one trait that the project's files decide, and not its settings. */
export function render(sources: Sources, plan: Plan, hasViews: boolean): FileSet {
  const traits = traitsOf(sources);
  if (hasViews) traits.add("views");
  const { whole, ofSources } = scopesOf(sources, plan, hasViews);

  const ownPieces = [...ofSources].flatMap(([{ traits, names }, scope]) =>
    piecesOf(layersWith(traits).filter(isOfSource), scope).map(
      // Its parts follow those of the first source that have the same number.
      ([path, text]): Piece => [
        names.name ? path.replace(/\.d\/\d+/, `$&~${names.name}`) : path,
        text,
      ],
    ),
  );
  const commonLayers = layersWith(traits).filter((layer) => !isOfSource(layer));
  return filesOf([...piecesOf(commonLayers, whole), ...ownPieces]);
}
