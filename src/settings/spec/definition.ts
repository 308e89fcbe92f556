// An entity as a generated project holds it, and as the store's library reads it.
import type { Entity as Definition } from "../../../lib/typescript/store/types.ts";
import type { Entity, Field } from "./domain.ts";

/** A longer text would make a poor name for its record. */
const MAX_LABEL_LENGTH = 500;

function unlessEmpty<Item>(items: Item[]): Item[] | undefined {
  return items.length > 0 ? items : undefined;
}

export function definitionOf(entity: Entity): Definition {
  const { name, scheme, fields, unique, renamedFrom, owner, historyDays } = entity;
  const namesOf = (isChosen: (field: Field) => unknown): string[] =>
    fields.filter(isChosen).map((field) => field.name);

  function byName<Key extends keyof Field>(key: Key) {
    const entries = fields.flatMap((field) => {
      const value = field[key];
      return value === undefined ? [] : [[field.name, value] as const];
    });
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  const labels = fields.filter(
    ({ type, fill, schema }) =>
      (type === "string" || type === "text") &&
      !fill &&
      Number(schema.maxLength) <= MAX_LABEL_LENGTH,
  );
  return {
    name,
    scheme,
    fields: byName("schema") ?? {},
    required: namesOf((field) => field.required),
    search: namesOf((field) => field.search),
    filters: namesOf((field) => field.filter),
    label: (labels.find((field) => field.required) ?? labels[0])?.name,
    references: byName("to"),
    transitions: byName("transitions"),
    decimals: byName("scale"),
    unique: unlessEmpty(unique),
    onDelete: byName("onDelete"),
    filledWithCaller: unlessEmpty(namesOf((field) => field.fill)),
    renamedFrom,
    renamedFields: byName("renamedFrom"),
    renamedValues: byName("renamedValues"),
    texts: unlessEmpty(namesOf((field) => field.type === "text")),
    owner,
    historyDays,
  };
}
