// What a change of spec means for the records that are stored.
import type { Domain, Entity, Field } from "../../spec/domain.ts";

/** Only the store knows whether it holds such values, so these are warnings and not refusals. */
function fieldWarning(label: string, old: Field, next: Field | undefined): string | undefined {
  if (!next) {
    return `The server no longer has ${label}. Its values stay in the store, and return if the field does.`;
  }
  const [from, to] = [old.schema, next.schema];
  const isWidened = from.type === "integer" && to.type === "number" && !old.to;
  if (!isWidened && (from.type !== to.type || old.to !== next.to)) {
    return `${label} changes its type. If a record has a value for it, the server will refuse to start; a field with a new name is safe.`;
  }
  const lost =
    to.enum && (from.enum?.filter((value) => !to.enum?.includes(value)) ?? ["free text"]);
  if (lost?.length) {
    return `${label} no longer allows ${lost.join(", ")}. If a record still holds that, the server will refuse to start.`;
  }
}

export function specWarnings(old: Domain, entities: Entity[]): string[] {
  return old.entities.flatMap(({ name, plural, fields }) => {
    const entity = entities.find((each) => each.name === name);
    if (!entity) {
      return `The server no longer has ${plural}. Their records stay in the store, and return if the entity ${name} does.`;
    }
    return fields.flatMap((field) => {
      const successor = entity.fields.find((each) => each.name === field.name);
      return fieldWarning(`${name}.${field.name}`, field, successor) ?? [];
    });
  });
}
