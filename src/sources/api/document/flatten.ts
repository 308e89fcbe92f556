// Merges a schema with what its `$ref` and `allOf` name. Where rules cannot be merged exactly,
// the result allows more, since the API judges every request anyway.
import { isObject } from "../../../system/json.ts";
import { type Fields, fieldsOf, listOf } from "./json.ts";
import type { Resolver } from "./references.ts";

const LOWER_BOUNDS = ["minimum", "minLength", "minItems"];
const UPPER_BOUNDS = ["maximum", "maxLength", "maxItems"];

function mergedProperties(first: Fields, second: Fields): Fields {
  const shared = Object.keys(first).filter((name) => Object.hasOwn(second, name));
  const both = shared.map((name) => [name, { allOf: [second[name], first[name]] }]);
  return { ...first, ...second, ...Object.fromEntries(both) };
}

/** Where only one value can stand, such as a description, it is the second's. */
export function mergeSchemas(first: Fields, second: Fields): Fields {
  const merged = { ...first, ...second };
  if (isObject(first.properties) && isObject(second.properties)) {
    merged.properties = mergedProperties(first.properties, second.properties);
    // A closed part would refuse the other's fields, which no author means.
    delete merged.additionalProperties;
  }
  if (first.items && second.items) {
    merged.items = { allOf: [first.items, second.items] };
  }
  if (Array.isArray(first.required)) {
    merged.required = [...first.required, ...listOf(second.required)];
  }
  if (Array.isArray(first.enum) && Array.isArray(second.enum)) {
    merged.enum = second.enum.filter((value) => listOf(first.enum).includes(value));
  }

  for (const key of [...LOWER_BOUNDS, ...UPPER_BOUNDS]) {
    const bounds = [first[key], second[key]].filter((bound) => typeof bound === "number");
    if (bounds.length === 2) {
      merged[key] = LOWER_BOUNDS.includes(key) ? Math.max(...bounds) : Math.min(...bounds);
    }
  }
  return merged;
}

/** `merged` collects the schemas that went into the result, and none goes in twice. */
export function flatten(node: unknown, resolver: Resolver, merged = new Set<unknown>()): Fields {
  if (merged.has(node)) {
    return {};
  }
  merged.add(node);

  const schema = fieldsOf(node);
  if (schema.$ref === undefined && schema.allOf === undefined) {
    return schema;
  }
  const { $ref, allOf, ...own } = schema;
  const parts =
    typeof $ref === "string" ? [resolver.target($ref), ...listOf(allOf)] : listOf(allOf);
  return [...parts.map((part) => flatten(part, resolver, merged)), own].reduce(mergeSchemas);
}
