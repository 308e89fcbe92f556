// The catalog that a project keeps of its document, beside mcp-server.json.
import { existsSync } from "node:fs";
import path from "node:path";
import * as z from "zod/mini";
import { UsageError } from "../../errors.ts";
import { CATALOG_FILE, CATALOG_FORMAT, type Catalog } from "../../openapi/catalog.ts";
import type { Settings } from "../../settings/schema.ts";
import { readTextFile } from "../../spec/text-file.ts";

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

/** Names become files and code, so a file from someone else's repository is checked first. */
function catalogSchema(): z.ZodMiniType {
  const texts = z.array(z.string());
  const argument = z.string().check(z.regex(/^[\w.-]+$/));
  const method = z.enum(["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]);
  return z.object({
    format: z.literal(CATALOG_FORMAT),
    title: z.string(),
    version: z.string(),
    security: z.object({
      token: z.object({ in: z.enum(["header", "query", "cookie"]), name: z.string() }),
      otherHeaders: texts,
    }),
    operations: z.array(
      z.object({
        name: z.string().check(z.regex(/^[a-z][a-z\d_]*$/)),
        tags: texts,
        summary: z.string(),
        endpoint: z.object({ method, path: z.string() }),
        arguments: z.record(argument, z.object({})),
        required: z.array(argument),
      }),
    ),
    skipped: z.array(
      z.object({ tags: texts, method: z.string(), path: z.string(), reason: z.string() }),
    ),
  });
}

function parsedOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function loadCatalog(dir: string): Catalog {
  const file = path.resolve(dir, CATALOG_FILE);
  const isThere = existsSync(file);
  const value = isThere ? parsedOrNothing(readTextFile(file, MAX_BYTES)) : undefined;
  if (z.safeParse(catalogSchema(), value, { jitless: true }).success) {
    return value as Catalog;
  }
  throw new UsageError(
    `${file} is ${isThere ? "damaged, or from a newer create-mcp-server" : "missing"}. It holds the API's operations. Restore it from version control, or copy it from a new project made from the same document.`,
  );
}
