// What a change of settings means for the user's data and hosts.
import { isDeepStrictEqual } from "node:util";
import type { Answers } from "../project/options.ts";
import { dataVariable, domainOf, kindOf, type Settings } from "../project/settings.ts";
import type { Project } from "../project/types.ts";

function droppedFrom(old: Settings, next: Settings): string[] {
  const { entities } = domainOf(next);
  return domainOf(old).entities.flatMap(({ name, plural, fields }) => {
    const entity = entities.find((each) => each.plural === plural);
    if (!entity) {
      return `The server no longer has ${plural}. Their records stay in the store, and return if ${plural} do.`;
    }
    return fields
      .filter((field) => !entity.fields.some((each) => each.name === field.name))
      .map(
        (field) =>
          `The server no longer has ${name}.${field.name}. Its values stay in the store, and return if the field does.`,
      );
  });
}

function dataMove(old: Answers, next: Answers): string[] {
  const [from, to] = [old.settings.store, next.settings.store];
  if (from && to && from !== to) {
    return [
      `The store changes from ${from} to ${to}. The data stays in the old one; this command copies none of it.`,
    ];
  }
  const placeOf = ({ settings, local }: Answers): string | undefined =>
    local.env[dataVariable(settings)] ?? settings.data;
  return kindOf(old.settings) === "records" && placeOf(old) !== placeOf(next)
    ? [
        "The store's path changes. The records stay in the old file; move it there to keep using them.",
      ]
    : [];
}

export function dataWarnings(old: Answers, next: Answers): string[] {
  return [...droppedFrom(old.settings, next.settings), ...dataMove(old, next)];
}

export function hostEntryChanged(old: Project, next: Project): boolean {
  const entryOf = ({ name, launch, secrets }: Project): object => ({ name, launch, secrets });
  return !isDeepStrictEqual(entryOf(old), entryOf(next));
}
