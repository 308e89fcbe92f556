// The flags of an API, with the document that they name.

import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import type { Subject } from "../kind.ts";
import type { ApiOperation, Catalog } from "./document/catalog.ts";
import { EFFECTS, judge } from "./document/effects.ts";
import { unlessEmpty } from "./document/json.ts";
import { type ApiSettings, apiOf, withCatalog } from "./kept.ts";

/** A run asks for its source several times, and a document can take seconds to read. */
const catalogs = new Map<string, Catalog>();

export async function catalogAt(
  given: string,
  earlier: ApiOperation[] = [],
  report: (step: string) => void = (step) => console.error(`${step}...`),
): Promise<Catalog> {
  if (given.trim() === "") {
    throw new UsageError("--openapi is empty. Give a file or a URL.");
  }
  const { readCatalog } = await import("./document/read.ts");
  const location = given.startsWith("~") ? typedPath(given) : given;
  const catalog = catalogs.get(given) ?? (await readCatalog(location, earlier, report));
  catalogs.set(given, catalog);
  return catalog;
}

/** A later version of the generator may judge better, and needs no document for that. */
function judgedAgain(catalog: Catalog): Catalog {
  return {
    ...catalog,
    operations: catalog.operations.map((each) => ({ ...each, ...judge(each) })),
  };
}

/** The stored effects, and after them those of the flags, so that these win. */
export function chosenEffects(
  flags: string[] = [],
  stored: ApiSettings["effects"] = {},
): ApiSettings["effects"] {
  const effects = new Map(Object.entries(stored));
  for (const flag of flags) {
    const [, operation = "", word] = /^(.*)=(.*)$/s.exec(flag)?.map((part) => part.trim()) ?? [];
    const effect = EFFECTS.find((each) => each === word);
    if (!operation || !effect) {
      throw new UsageError(
        `--effect ${JSON.stringify(flag)} must be OPERATION=EFFECT, such as search_books=read. The effects are ${EFFECTS.join(", ")}.`,
      );
    }
    effects.delete(operation);
    effects.set(operation, effect);
  }
  return unlessEmpty(Object.fromEntries(effects));
}

export async function readApiSource(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Subject | undefined> {
  const old = before?.openapi && apiOf(before);
  const catalog =
    flags.openapi === undefined
      ? old && judgedAgain(old.catalog)
      : await catalogAt(flags.openapi, old?.catalog.operations);

  if (!catalog) {
    const { include, exclude, effect, baseUrl, tools, actAs } = flags;
    const given = Object.entries({
      include,
      exclude,
      effect,
      "base-url": baseUrl,
      tools,
      "act-as": actAs,
    });
    const [stray] = given.find(([, value]) => value !== undefined) ?? [];
    if (stray) {
      throw new UsageError(`--${stray} needs --openapi, which names the API's document.`);
    }
    return undefined;
  }

  const options = {
    tools: flags.tools ?? old?.tools ?? "auto",
    nameLength: old?.nameLength,
    baseUrl: flags.baseUrl?.trim().replace(/\/+$/, "") ?? old?.baseUrl,
    actAs: flags.actAs ?? old?.actAs,
    include: flags.include ?? old?.include,
    exclude: flags.exclude ?? old?.exclude,
    effects: chosenEffects(flags.effect, old?.effects),
    operations: old?.operations,
  };
  return { openapi: withCatalog(options, catalog) };
}
