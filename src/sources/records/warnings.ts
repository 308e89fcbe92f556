// What a change of spec means for the records that are stored.
// Only the store knows which values it holds, so these are warnings and not refusals.
import type { Domain, Entity, Field } from "../../settings/spec/domain.ts";

const WILL_STOP = "the server will refuse to start, and name it.";

/** What `old` is called in the new spec, if it is still there. */
function successorOf<Named extends Entity | Field>(old: Named, all: Named[]): Named | undefined {
  return all.find(({ name, renamedFrom }) => name === old.name || renamedFrom === old.name);
}

/** The column's kind of value. `target` is the entity that a ref points to. */
function storedType({ schema, scale }: Field, target: string | undefined): string {
  return scale === undefined ? [schema.type, target].join(" ").trim() : `decimal(${scale})`;
}

function typeWarning(label: string, from: string, to: string): string | undefined {
  if (from === to || (from === "integer" && to === "number")) return;
  if (to.startsWith("decimal") && /^(integer|number|decimal\(\d\))$/.test(from)) {
    return `${label} becomes ${to}. If a record's value does not fit that exactly, ${WILL_STOP}`;
  }
  return `${label} changes its type. If a record's value would lose anything by that, the server will refuse to start; a field with a new name is safe.`;
}

function ruleWarning(label: string, old: Field, next: Field): string | undefined {
  const [from, to] = [old.schema, next.schema];
  const lost =
    to.enum &&
    (from.enum?.filter(
      (value) => !to.enum?.includes(value) && !next.renamedValues?.[String(value)],
    ) ?? ["free text"]);
  if (lost?.length) {
    return `${label} no longer allows ${lost.join(", ")}. If a record still holds that, the server will refuse to start.`;
  }
  const hasRule = to.pattern !== undefined || next.type === "email";
  if (hasRule && (from.pattern !== to.pattern || from.format !== to.format)) {
    return `${label} has a new rule. If a record breaks it, ${WILL_STOP}`;
  }
}

function uniqueWarnings(old: Entity, next: Entity): string[] {
  const nameNow = (name: string): string =>
    next.fields.find((field) => field.renamedFrom === name)?.name ?? name;
  const known = old.unique.map((group) => group.map(nameNow).sort().join());
  return next.unique
    .filter((group) => !known.includes(group.toSorted().join()))
    .map(
      (group) =>
        `${next.name}.${group.join(" and ")} must now be unique. If a record repeats another's, ${WILL_STOP}`,
    );
}

function historyWarnings(old: Entity, next: Entity): string[] {
  if (old.historyDays && !next.historyDays) {
    return [`The history of ${next.plural} will be deleted at the next start.`];
  }
  return next.owner && !old.owner
    ? [`Only a record's ${next.owner} will see it, and the history of ${next.plural} starts anew.`]
    : [];
}

export function specWarnings(old: Domain, entities: Entity[]): string[] {
  const nameNow = (name: string | undefined): string | undefined =>
    entities.find((entity) => name && entity.renamedFrom === name)?.name ?? name;

  return old.entities.flatMap((before) => {
    const entity = successorOf(before, entities);
    if (!entity) {
      return `The server no longer has ${before.plural}. Their records stay in the store, and return if the entity ${before.name} does. If it only has a new name, give that entity renamedFrom: ${before.name}.`;
    }
    const ofFields = before.fields.flatMap((field) => {
      const next = successorOf(field, entity.fields);
      if (!next) {
        return `The server no longer has ${entity.name}.${field.name}. Its values stay in the store, and return if the field does. If it only has a new name, give that field renamedFrom: ${field.name}.`;
      }
      const label = `${entity.name}.${next.name}`;
      const [from, to] = [storedType(field, nameNow(field.to)), storedType(next, next.to)];
      return typeWarning(label, from, to) ?? ruleWarning(label, field, next) ?? [];
    });
    return [...ofFields, ...uniqueWarnings(before, entity), ...historyWarnings(before, entity)];
  });
}
