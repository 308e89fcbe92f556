// Looking through the references and alternatives of a JSON Schema.
import { isObject } from "../../system/json.ts";
import type { Schema } from "./protocol.ts";

/** A schema may refer to itself. */
const DEEPEST_NESTING = 8;

/** The schema with its `$ref` followed, if that points into `root`. */
export function dereference(schema: unknown, root: Schema): Schema {
  if (!isObject(schema)) {
    return {};
  }
  const { $ref, ...own } = schema;
  if (typeof $ref !== "string" || !$ref.startsWith("#")) {
    return schema;
  }

  let found: unknown = root;
  for (const step of $ref.split("/").slice(1)) {
    const key = step.replaceAll("~1", "/").replaceAll("~0", "~");
    found = Object(found)[key];
  }
  return isObject(found) ? { ...found, ...own } : own;
}

/** The plain schemas that a value may follow, with `$ref`, `anyOf`, `oneOf` and `allOf` opened up. */
export function alternativesOf(schema: unknown, root: Schema, depth = 0): Schema[] {
  const { anyOf, oneOf, allOf, ...own } = dereference(schema, root);
  const branches = anyOf ?? oneOf ?? allOf ?? (own.$ref?.startsWith("#") ? [own] : undefined);
  if (!Array.isArray(branches) || depth > DEEPEST_NESTING) {
    return [own];
  }
  return branches
    .flatMap((branch) => alternativesOf(branch, root, depth + 1))
    .map((branch) => ({
      ...own,
      ...branch,
      ...(own.properties && { properties: { ...own.properties, ...branch.properties } }),
    }));
}

/** The values that a plain schema lists, if it lists any. */
export function listedValues(schema: Schema): unknown[] | undefined {
  if (schema.const !== undefined) {
    return [schema.const];
  }
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}
