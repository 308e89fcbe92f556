// What can be done with an entity, and how each operation is described to the model.
import {
  describeDependants,
  describeFilters,
  describeMoves,
  searchFields,
} from "../../../lib/typescript/store/schemas.ts";
import { definitionOf } from "./definition.ts";
import type { Address, Entity, Operation, Verb } from "./domain.ts";

const capitalized = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

/** What a delete does to other records, in sentences that each start with a space. */
export function describeDeletion(entity: Entity, all: Entity[]): string {
  return describeDependants({ entity: definitionOf(entity), entities: all.map(definitionOf) });
}

export function addressOf({ plural, scheme, noun, description }: Entity): Address {
  return {
    name: plural,
    uri: `${scheme}://{id}`,
    title: capitalized(noun),
    description: description ?? `One ${noun}, whole, as JSON`,
  };
}

export const HISTORY_OPERATIONS: Operation[] = [
  {
    name: "history_list",
    title: "List changes",
    description:
      "List the recent changes to records, newest first. Use it to see who changed what, or to find a change to undo.",
    effect: "read",
  },
  {
    name: "history_undo",
    title: "Undo a change",
    description:
      "Put the records of one change back as they were, deleted ones too. Use it to correct a mistake; history_list has the number.",
    effect: "change",
    repeatable: true,
  },
];

type Draft = Omit<Operation, "name" | "description"> & {
  before: string;
  /** What depends on the fields. A tool's file derives it again at run time. */
  phrase?: string;
  after?: string;
};

export function operationsOf(entity: Entity, all: Entity[]): Operation[] {
  const { plural, noun, nouns, fields } = entity;
  const table = { entity: definitionOf(entity) };
  const { transitions = {} } = table.entity;
  const searched = searchFields(table);
  const state = fields.find((field) => field.transitions);
  const about = entity.description ? ` About ${nouns}: ${entity.description}` : "";

  const key = entity.unique[0]?.join(" and ");
  const refusal = key && `a second with the same ${key} is refused`;
  const hasList = fields.some(({ schema }) => schema.type === "array");

  const byVerb: Record<Verb, Draft | false> = {
    list: {
      title: `List ${nouns}`,
      before: `List ${nouns}, newest first. Use it to browse`,
      phrase: describeFilters(table),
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
      after: ", best match first. Use it when you have no id.",
      effect: "read",
    },
    query: {
      title: `Query ${nouns}`,
      before: `Filter, sort, count, group or total ${nouns} by any field. Use it to answer a question in one call.`,
      effect: "read",
    },
    create: {
      title: `Create ${noun}`,
      before: `Save a new ${noun}. Use it once for each: ${refusal ?? "a repeat makes a second one"}.${about}`,
      effect: "add",
    },
    create_many: {
      title: `Create several ${nouns}`,
      before: `Save several new ${nouns}, all or none. Use it instead of many single creates; ${refusal ?? "a repeat makes them again"}.`,
      effect: "add",
    },
    update: fields.some((field) => field !== state && !field.fill) && {
      title: `Update ${noun}`,
      before: `Change one ${noun}. Use it to replace or clear fields; the rest are kept.${hasList ? " A list is replaced whole, so [] empties it." : ""}`,
      effect: "change",
      repeatable: true,
    },
    edit: fields.some((field) => field.type === "text") && {
      title: `Edit ${noun}`,
      before: `Replace one passage in a text of one ${noun}. Use it instead of sending a long text again.`,
      effect: "change",
    },
    transition: state !== undefined && {
      title: `Change ${noun} ${state.name.replaceAll("_", " ")}`,
      before: `Use it to move one ${noun} to another ${state.name}.`,
      phrase: describeMoves({ entity: { ...table.entity, transitions } }),
      effect: "change",
      repeatable: true,
    },
    delete: {
      title: `Delete ${noun}`,
      before: `Delete one ${noun}${entity.historyDays ? "" : " for good"}. Use it only when asked to.`,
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
