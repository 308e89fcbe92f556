// A spec of one entity from --entity and --field, which the wizard also fills in.
import { UsageError } from "../../system/errors.ts";
import { checkedSpec } from "./read.ts";
import type { Spec } from "./schema.ts";
import { fieldTypes } from "./vocabulary.ts";

const FIELD = /^([^:]+)(?::(\w+)(?:=(.*?))?)??(:required)?$/s;

/** `name[:type][:required]`, where the type of an enum is `enum=a,b` and that of a ref is `ref`. */
function parseField(entity: string, text: string): [string, object] {
  const [, name, type = "string", values, required] = FIELD.exec(text) ?? [];
  if (!name) {
    throw new UsageError(
      `--field ${text}: write name:type or name:type:required. Types: ${fieldTypes.join(", ")}.`,
    );
  }
  const field = {
    type,
    ...(required && { required: true }),
    ...(["string", "text", "email"].includes(type) && { search: true }),
    ...(["enum", "boolean", "list", "date"].includes(type) && { filter: true }),
    ...(values !== undefined && { values: values.split(",").map((value) => value.trim()) }),
    ...(["ref", "refs"].includes(type) && { to: entity }),
  };
  return [name.trim(), field];
}

export function specFromFlags(entity: string, fieldFlags: string[]): Spec {
  if (fieldFlags.length === 0)
    throw new UsageError("--entity needs at least one --field, such as --field title:string.");
  const fields = fieldFlags.map((text) => parseField(entity, text));
  const repeated = fields.find(
    ([name], index) => fields.findIndex(([other]) => other === name) < index,
  );
  if (repeated)
    throw new UsageError(`--field ${repeated[0]} is given twice; remove or rename one.`);
  return checkedSpec({
    value: {
      name: entity,
      description: `Keeps a record of each ${entity}`,
      entities: { [entity]: { fields: Object.fromEntries(fields) } },
    },
    place: (path) => (path.length > 3 ? "--field" : "--entity"),
  });
}
