// What can be done with an entity, and how each operation is described to the model.
import type { Address, Entity, Field, Operation, Verb } from "./domain.ts";

const capitalized = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

/** Hosts cut long descriptions, so a long list is summed up. */
function namesOf(named: { name: string }[]): string {
  const names = named.map(({ name }) => name);
  if (names.length > 8) return `${names.slice(0, 7).join(", ")} or ${names.length - 7} more`;
  return names.join(", ").replace(/, (\w+)$/, " or $1");
}

function movesOf({ transitions = {} }: Field): string {
  const moves = Object.entries(transitions)
    .filter(([, targets]) => targets.length > 0)
    .map(([from, targets]) => `${from} to ${targets.join(" or ")}`)
    .join("; ");
  return moves.length > 0 && moves.length <= 600 ? ` Allowed: ${moves}.` : "";
}

/** The entity itself, and each whose records a delete of one of its own can take along. */
function reachOfDelete(entity: Entity, all: Entity[]): Set<string> {
  const reached = new Set([entity.name]);
  for (const name of reached) {
    for (const other of all) {
      const cascades = other.fields.some(
        ({ to, onDelete }) => to === name && onDelete === "cascade",
      );
      if (cascades) reached.add(other.name);
    }
  }
  return reached;
}

/** What a delete does to other records, in sentences that each start with a space. */
export function describeDeletion(entity: Entity, all: Entity[]): string {
  const reached = reachOfDelete(entity, all);
  const referring = (action: Field["onDelete"]): string =>
    namesOf(
      all.filter(({ fields }) =>
        fields.some(({ to = "", onDelete }) => reached.has(to) && onDelete === action),
      ),
    );
  const deleted = referring("cascade");
  const cleared = referring("clear");
  const refusing = referring(undefined);
  const blockers = deleted || cleared ? `any ${refusing} still refers` : "other records refer";
  return [
    deleted && ` Warning: also deletes every ${deleted} that belongs to it.`,
    cleared && ` Clears the reference in every ${cleared} that has one.`,
    refusing && ` Refused while ${blockers} to it.`,
  ].join("");
}

export function addressOf({ plural, scheme, noun, description }: Entity): Address {
  return {
    name: plural,
    uri: `${scheme}://{id}`,
    title: capitalized(noun),
    description: description ?? `One ${noun}, whole, as JSON`,
  };
}

type Draft = Omit<Operation, "name" | "description"> & {
  before: string;
  /** What depends on the fields. A tool's file derives it again at run time. */
  phrase?: string;
  after?: string;
};

export function operationsOf(entity: Entity, all: Entity[]): Operation[] {
  const { plural, noun, nouns, fields } = entity;
  const filters = namesOf(fields.filter((field) => field.filter));
  const searched = namesOf(fields.filter((field) => field.search));
  const state = fields.find((field) => field.transitions);
  const about = entity.description ? ` About ${nouns}: ${entity.description}` : "";

  const byVerb: Record<Verb, Draft | false> = {
    list: {
      title: `List ${nouns}`,
      before: `List ${nouns}, newest first. Use it to browse`,
      phrase: filters && ` or to filter by ${filters}`,
      after: `.${about}`,
      effect: "read",
    },
    get: {
      title: `Get ${noun}`,
      before: `Get one ${noun}. Use it when you know the id.`,
      effect: "read",
      addressed: true,
    },
    search: searched !== "" && {
      title: `Search ${nouns}`,
      before: `Find ${nouns} by words in their `,
      phrase: searched,
      after: ". Use it when you have no id.",
      effect: "read",
    },
    query: {
      title: `Query ${nouns}`,
      before: `Filter, sort, count, group or total ${nouns} by any field. Use it to answer a question in one call.`,
      effect: "read",
    },
    create: {
      title: `Create ${noun}`,
      before: `Save a new ${noun}. Use it once for each: a repeat makes a second one.${about}`,
      effect: "add",
    },
    create_many: {
      title: `Create several ${nouns}`,
      before: `Save several new ${nouns}, all or none. Use it instead of many single creates; a repeat makes them again.`,
      effect: "add",
    },
    update: fields.some((field) => field !== state && !field.fill) && {
      title: `Update ${noun}`,
      before: `Change one ${noun}. Use it to replace or clear fields; the rest are kept. A list is replaced whole, so [] empties it.`,
      effect: "change",
      repeatable: true,
    },
    transition: state !== undefined && {
      title: `Change ${noun} ${state.name.replaceAll("_", " ")}`,
      before: `Use it to move one ${noun} to another ${state.name}.`,
      phrase: movesOf(state),
      effect: "change",
      repeatable: true,
    },
    delete: {
      title: `Delete ${noun}`,
      before: `Delete one ${noun} for good. Use it only when asked to.`,
      phrase: describeDeletion(entity, all),
      effect: "delete",
      repeatable: true,
    },
  };
  return Object.entries(byVerb).flatMap(([verb, draft]) => {
    if (!draft || !entity.tools.includes(verb as Verb)) return [];
    const { before, phrase = "", after = "", ...operation } = draft;
    return {
      name: `${plural}_${verb}`,
      description: before + phrase + after,
      ...operation,
      of: { entity, verb: verb as Verb, wording: { before, after } },
    };
  });
}
