// A project made by 0.1.0 keeps the owner's tools in custom/, with an index that lists them.
import { existsSync } from "node:fs";
import path from "node:path";
import { camelCase } from "change-case";
import { languages } from "../languages/index.ts";
import { renderTemplate } from "../render/render.ts";
import type { Settings } from "../settings/schema.ts";
import { type Added, type Feature, featureTypes } from "./added.ts";

interface CustomNames {
  identifier: string;
  module: string;
}

export function customNamesOf({ kind, name }: Feature, { language }: Settings): CustomNames {
  const words = `${name}_${kind}`;
  if (language === "python") return { identifier: words, module: words };
  return { identifier: camelCase(words), module: words.replaceAll("_", "-") };
}

function inCustom(module: string, settings: Settings): string {
  const { sourceFolder, extension } = languages[settings.language];
  return `${sourceFolder(settings)}/custom/${module}.${extension}`;
}

export function customIndexOf(settings: Settings): string {
  return inCustom(settings.language === "python" ? "__init__" : "index", settings);
}

export function customSourceOf(feature: Feature, settings: Settings): string {
  return inCustom(customNamesOf(feature, settings).module, settings);
}

export function customTestOf(feature: Feature, settings: Settings): string {
  const { module } = customNamesOf(feature, settings);
  return settings.language === "python"
    ? `tests/test_${module}.py`
    : `test/custom/${module}.test.ts`;
}

export function additionsInCustom(dir: string, added: Added[], settings: Settings): Added[] {
  return added.filter((each) => existsSync(path.join(dir, customSourceOf(each, settings))));
}

export function renderCustomIndex(added: Added[], settings: Settings): string {
  const all = added.map((each) => ({ ...each, ...customNamesOf(each, settings) }));
  // The order in which both languages' linters want imports.
  const sortKey = ({ module }: CustomNames): string =>
    module.replace(/\d+/g, (digits) => digits.padStart(48, "0"));
  const modules = all.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  const tables = featureTypes.map((kind) => ({
    kind,
    entries: all.filter((each) => each.kind === kind),
  }));

  const { language } = settings;
  const template = `${language}/add-custom/index.${languages[language].extension}.hbs`;
  return renderTemplate(template, { added: { modules, tables } }, customIndexOf(settings));
}
