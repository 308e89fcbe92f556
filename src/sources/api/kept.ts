// The catalog that a project keeps of its document, beside mcp-server.json.

import { existsSync } from "node:fs";
import path from "node:path";
import type { Schema } from "../../../lib/typescript/mcp/schema.ts";
import { findProblems } from "../../../lib/typescript/mcp/validate.ts";
import type { Settings } from "../../settings/schema.ts";
import { readTextFile } from "../../settings/spec/text-file.ts";
import { UsageError } from "../../system/errors.ts";
import { parseJson } from "../../system/json.ts";
import { namesOf } from "../names.ts";
import { CATALOG_FORMAT, type Catalog } from "./document/catalog.ts";

import { byMethod, EFFECTS } from "./document/effects.ts";

const MAX_BYTES = 256 * 1024 * 1024;

/** Under a symbol, the catalog goes wherever the settings do, but never into their JSON. */
const CATALOG = Symbol("catalog");

export type ApiSettings = NonNullable<Settings["openapi"]>;
type WithCatalog = ApiSettings & { [CATALOG]?: Catalog };

export function withCatalog(options: ApiSettings, catalog: Catalog): ApiSettings {
  const joined: WithCatalog = { ...options, [CATALOG]: catalog };
  return joined;
}

export function apiOf({ openapi }: Pick<Settings, "openapi">): ApiSettings & { catalog: Catalog } {
  const catalog = (openapi as WithCatalog | undefined)?.[CATALOG];
  if (!openapi || !catalog) {
    throw new Error("The settings of an API have no catalog");
  }
  return { ...openapi, catalog };
}

const ARGUMENT = /^[\w.-]+$/;
const text: Schema = { type: "string" };
const listOf = (items: Schema): Schema => ({ type: "array", items });
const having = (properties: Record<string, Schema>): Schema => ({
  type: "object",
  properties,
  required: Object.keys(properties),
});

const catalogSchema = having({
  format: { enum: [1, CATALOG_FORMAT] },
  title: text,
  version: text,
  security: having({
    token: having({ in: { enum: ["header", "query", "cookie"] }, name: text }),
    otherHeaders: listOf(text),
  }),
  operations: listOf(
    having({
      name: { type: "string", pattern: "^[a-z][a-z\\d_]*$" },
      tags: listOf(text),
      summary: text,
      endpoint: having({
        method: { enum: ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"] },
        path: text,
      }),
      arguments: { type: "object", additionalProperties: { type: "object" } },
      required: listOf(text),
    }),
  ),
  skipped: listOf(having({ tags: listOf(text), method: text, path: text, reason: text })),
});

const shapesSchema = listOf(having({ name: { type: "string", pattern: "^[A-Z][A-Za-z\\d]*$" } }));

/** Names become files and code, so a file from someone else's repository is checked first. */
function isCatalog(value: unknown): value is Catalog {
  if (value === undefined || findProblems(catalogSchema, value).length > 0) {
    return false;
  }
  const { operations, shapes = [] } = value as Catalog;
  const argumentNames = operations.flatMap((each) => [
    ...Object.keys(each.arguments),
    ...each.required,
  ]);
  return (
    argumentNames.every((name) => ARGUMENT.test(name)) &&
    findProblems(shapesSchema, shapes).length === 0
  );
}

/** Format 1 has no effects: its servers went by the method alone. */
function withEffects(catalog: Catalog): Catalog {
  const operations = catalog.operations.map((operation) =>
    EFFECTS.includes(operation.effect) && typeof operation.reason === "string"
      ? operation
      : { ...operation, ...byMethod(operation.endpoint.method) },
  );
  const isPartial = catalog.format === CATALOG_FORMAT ? catalog.isPartial : true;
  return { ...catalog, format: CATALOG_FORMAT, isPartial, operations };
}

/** Its effects are those that the project was rendered with. */
export function loadCatalog(dir: string, settings: Settings): Catalog {
  const file = path.resolve(dir, `.mcp-server.${namesOf(settings).own}api.json`);
  const isThere = existsSync(file);
  const value = isThere ? parseJson(readTextFile(file, MAX_BYTES)) : undefined;
  if (isCatalog(value)) {
    return withEffects(value);
  }
  throw new UsageError(
    `${file} is ${isThere ? "damaged, or from a newer create-mcp-server" : "missing"}. It holds the API's operations. Restore it from version control, or copy it from a new project made from the same document.`,
  );
}
