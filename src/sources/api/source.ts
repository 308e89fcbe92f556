// The flags of an API, with the document that they name.

import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import type { Source } from "../kind.ts";
import type { ApiOperation, Catalog } from "./document/catalog.ts";
import { apiOf, withCatalog } from "./kept.ts";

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

export async function readApiSource(
  flags: ProjectFlags,
  before?: Settings,
): Promise<Source | undefined> {
  const old = before?.openapi && apiOf(before);
  const catalog =
    flags.openapi === undefined
      ? old?.catalog
      : await catalogAt(flags.openapi, old?.catalog.operations);

  if (!catalog) {
    const { include, exclude, baseUrl, tools } = flags;
    const given = Object.entries({ include, exclude, "base-url": baseUrl, tools });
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
    include: flags.include ?? old?.include,
    exclude: flags.exclude ?? old?.exclude,
  };
  return { openapi: withCatalog(options, catalog) };
}
