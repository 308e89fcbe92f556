// Where a body has 64-bit integers. A model gives those as digits, and the API wants numbers.
import { flatten } from "./flatten.ts";
import { fieldsOf, listOf } from "./json.ts";
import type { Resolver } from "./references.ts";
import { isInt64 } from "./value-types.ts";

/** References can multiply out to millions of places, so the nearest ones are searched. */
const MAX_PLACES = 3000;

interface Place {
  node: unknown;
  keys: string[];
  /** The schemas on the way here. To meet one again is recursion. */
  ancestors: Set<unknown>;
}

/** Dotted paths, through lists. `*` is any key, and the empty path is the body itself. */
export function int64Paths(body: unknown, resolver: Resolver): string[] {
  const integers = new Set<string>();
  const texts = new Set<string>();
  const places: Place[] = [{ node: body, keys: [], ancestors: new Set() }];

  for (const { node, keys, ancestors } of places) {
    const merged = new Set(ancestors);
    const schema = flatten(node, resolver, merged);
    if (isInt64(schema)) {
      integers.add(keys.join("."));
    } else if ([schema.type].flat().includes("string") && !schema.enum) {
      texts.add(keys.join("."));
    }

    const alike = [schema.items, ...listOf(schema.anyOf ?? schema.oneOf)];
    const members = Object.entries({
      ...fieldsOf(schema.properties),
      "*": schema.additionalProperties,
    });
    const inner = [
      ...alike.map((each) => ({ node: each, keys, ancestors: merged })),
      ...members.map(([key, each]) => ({ node: each, keys: [...keys, key], ancestors: merged })),
    ];
    if (places.length < MAX_PLACES) {
      places.push(...inner.filter((place) => typeof place.node === "object"));
    }
  }
  // Where text is allowed too, digits may be meant as text.
  return [...integers].filter((path) => !texts.has(path));
}
