// Gives each branch of a union the value of the property by which the API tells them apart.
import { flatten } from "./flatten.ts";
import { type Fields, fieldsOf, listOf, textOf } from "./json.ts";
import type { Resolver } from "./references.ts";

/** `Cat` for `#/components/schemas/Cat`, `./Cat.yaml` and `Cat` itself. */
function schemaNameIn(reference: string): string {
  return reference.replace(/.*\//s, "").replace(/\.(json|ya?ml)#?$/, "");
}

function tagsOf(branch: unknown, mapping: Fields, listed: unknown[]): unknown[] {
  const { $ref, "x-written-ref": written = $ref } = fieldsOf(branch);
  if (typeof written !== "string") {
    return listed;
  }
  const name = schemaNameIn(written);
  const mapped = Object.keys(mapping).filter((tag) => schemaNameIn(textOf(mapping[tag])) === name);
  const tags = mapped.length > 0 ? mapped : [name];
  // The branch's own list may hold the tags as numbers, or overrule a name that was only implied.
  const agreed = listed.filter((value) => tags.includes(String(value)));
  if (agreed.length > 0) {
    return agreed;
  }
  return listed.length > 0 && mapped.length === 0 ? listed : tags;
}

/** `schema` is the branch, merged with what all branches share. */
export function taggedBranch(
  schema: Fields,
  branch: unknown,
  { propertyName, mapping, defaultMapping }: Fields,
  resolver: Resolver,
): Fields {
  const name = textOf(propertyName);
  if (!name || (schema.type ?? "object") !== "object") {
    return schema;
  }
  const properties = fieldsOf(schema.properties);
  const own = flatten(Object.hasOwn(properties, name) ? properties[name] : {}, resolver);
  const listed = own.const === undefined ? listOf(own.enum) : [own.const];
  const tags = tagsOf(branch, fieldsOf(mapping), listed);

  const { type = "string", description } = own;
  // With a default branch, any other tag is allowed, and so is none.
  const { $ref } = fieldsOf(branch);
  const isDefault =
    defaultMapping && schemaNameIn(textOf(defaultMapping)) === schemaNameIn(textOf($ref));
  if (isDefault) {
    return { ...schema, properties: { ...properties, [name]: { type, description } } };
  }
  const values = tags.map((tag) => (type === "integer" || type === "number" ? Number(tag) : tag));
  return {
    ...schema,
    properties: { ...properties, [name]: { type, description, enum: values } },
    required: [name, ...listOf(schema.required)],
  };
}
