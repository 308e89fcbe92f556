// Reads an OpenAPI document into a catalog. Only `--openapi` loads this.

import type { Document } from "../../../settings/spec/problems.ts";
import { withinDepth } from "../../../settings/spec/text-file.ts";
import { UsageError } from "../../../system/errors.ts";
import { bundled } from "./bundle.ts";
import { type ApiOperation, CATALOG_FORMAT, type Catalog, routeOf } from "./catalog.ts";
import { isUrl, parseSourceFile, readSourceFile, shownLocation } from "./files.ts";
import { operationsIn } from "./found.ts";
import { compact, type Fields, fieldsOf, textOf } from "./json.ts";
import { withNames } from "./names.ts";
import { convertOperation, labelsOf } from "./operation.ts";
import { Resolver } from "./references.ts";
import { credentialsOf } from "./security.ts";
import { firstServer, unsetVariableIn, wholeUrl } from "./servers.ts";
import { ShapeConverter } from "./shapes.ts";
import { trimmedText } from "./text.ts";
import { Unservable } from "./unservable.ts";
import { upgradeSwagger } from "./upgrade.ts";

/** A smaller document is read before anyone could read a word about it. */
const SLOW_LENGTH = 1_000_000;

function isSwagger(document: Document): boolean {
  const { openapi, swagger } = fieldsOf(document.value);
  if (/^3(\.[012](\.|$)|$)/.test(textOf(openapi))) {
    return false;
  }
  if (/^2(\.0|$)/.test(textOf(swagger))) {
    return true;
  }

  if (openapi === undefined && swagger === undefined) {
    throw new UsageError(
      `${document.place([])}: this is not an OpenAPI document, since it has no "openapi" or "swagger" key. For a domain spec, use --spec.`,
    );
  }
  throw new UsageError(
    `${document.place([openapi === undefined ? "swagger" : "openapi"])}: this version is not supported. Use Swagger 2.0, or OpenAPI 3.0 to 3.2.`,
  );
}

/** Says where in the document something went wrong. */
function at<Result>(document: Document, path: string[], work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (error instanceof UsageError) {
      throw new UsageError(`${document.place(path)}: ${error.message}`);
    }
    throw error;
  }
}

function catalogOf(
  root: Fields,
  document: Document,
  location: string,
  earlier: ApiOperation[],
): Catalog {
  const resolver = new Resolver(root);
  const found = Object.entries(fieldsOf(root.paths))
    .filter(([key]) => !key.startsWith("x-"))
    .flatMap(([key, node]) =>
      at(document, ["paths", key], () => operationsIn(key, node, resolver)),
    );

  const base = isUrl(location) ? location : undefined;
  const written = firstServer(root.servers) ?? "/";
  const server = wholeUrl(written, base);
  const credentials = credentialsOf(found, resolver);
  const shapes = new ShapeConverter(resolver);
  const around = { resolver, credentials, shapes, server, base };

  const operations: Omit<ApiOperation, "name">[] = [];
  const skipped: Catalog["skipped"] = [];
  for (const each of found) {
    const { method, key } = each;
    try {
      const path = ["paths", key, method.toLowerCase()];
      operations.push(at(document, path, () => convertOperation(each, around)));
    } catch (error) {
      if (!(error instanceof Unservable)) {
        throw error;
      }
      const reason = trimmedText(error.message, 200);
      skipped.push({ ...labelsOf(each), method, path: trimmedText(key, 200), reason });
    }
  }

  const info = fieldsOf(root.info);
  return compact({
    format: CATALOG_FORMAT,
    title: trimmedText(textOf(info.title), 100),
    version: trimmedText(textOf(info.version), 40),
    server,
    basePath: !server && /^\/[\w./-]+$/.test(written) ? written : undefined,
    unsetVariable: unsetVariableIn(written),
    ignored: root.$self === undefined ? undefined : ["$self"],
    security: credentials.security,
    operations: withNames(operations, earlier),
    skipped,
    shapes: shapes.namedShapes(),
  });
}

async function upgraded(root: Fields, document: Document, location: string): Promise<Fields> {
  try {
    return await upgradeSwagger(root, location);
  } catch (error) {
    const cause = (error as Error).message;
    throw new UsageError(`${document.place(["paths"])}: this is not valid Swagger 2.0: ${cause}`);
  }
}

/** Operations keep the names that they have in `earlier`. */
export async function readCatalog(
  location: string,
  earlier: ApiOperation[],
  report: (step: string) => void,
): Promise<Catalog> {
  const name = shownLocation(location);
  if (isUrl(location) && !/\/\/[^/]*@/.test(location)) {
    report(`Fetching ${name}`);
  }
  const source = await readSourceFile(location);
  const isSlow = source.text.length > SLOW_LENGTH;
  if (isSlow) {
    report(`Reading ${name} (${(source.text.length / 1e6).toFixed(1)} MB)`);
  }

  const document = await parseSourceFile(source);
  const needsUpgrade = isSwagger(document);
  const whole = await bundled(document, source, report);
  const root = needsUpgrade ? await upgraded(whole, document, source.location) : whole;
  if (isSlow) {
    report(`Converting the operations of ${Object.keys(fieldsOf(root.paths)).length} paths`);
  }

  const catalog = withinDepth(name, () => catalogOf(root, document, source.location, earlier));
  if (catalog.operations.length === 0) {
    const reasons = catalog.skipped.map((each) => `\n  ${routeOf(each)}: ${each.reason}`);
    throw new UsageError(
      `${document.place(["paths"])}: the document has no operations under "paths" that a server could offer.${reasons.join("")}`,
    );
  }
  return catalog;
}
