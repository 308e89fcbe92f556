// What a new version of a document does to the operations that a server offers.
import { isDeepStrictEqual } from "node:util";
import type { Settings } from "../../settings/schema.ts";
import type { ApiOperation } from "./document/catalog.ts";
import { apiOf } from "./kept.ts";
import { baseUrlOf, servedOperations } from "./selection.ts";

function operationsByName(settings: Settings): Map<string, ApiOperation> {
  const operations = servedOperations(settings);
  return new Map(operations.map((operation) => [operation.name, operation]));
}

export function catalogChanges(old: Settings, next: Settings): string[] {
  if (!next.openapi || isDeepStrictEqual(apiOf(old).catalog, apiOf(next).catalog)) {
    return [];
  }
  const before = operationsByName(old);
  const after = operationsByName(next);
  const groups = {
    added: [...after.keys()].filter((name) => !before.has(name)),
    removed: [...before.keys()].filter((name) => !after.has(name)),
    changed: [...after.keys()].filter(
      (name) => before.has(name) && !isDeepStrictEqual(before.get(name), after.get(name)),
    ),
  };
  const lines = Object.entries(groups)
    .filter(([, names]) => names.length > 0)
    .map(([what, names]) => `Operations ${what}: ${names.join(", ")}`);

  if (baseUrlOf(old) !== baseUrlOf(next)) {
    lines.push(`Requests, and credentials with them, now go to ${baseUrlOf(next)}.`);
  }
  return lines;
}
