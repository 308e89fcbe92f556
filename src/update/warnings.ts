// What a change of settings means for the user's data and hosts.
import { isDeepStrictEqual } from "node:util";
import type { Answers } from "../project/answers.ts";
import type { Project } from "../settings/project.ts";
import { dataVariable, domainOf, kindOf, type Settings } from "../settings/schema.ts";
import type { Field } from "../spec/domain.ts";
import { ownCommand } from "../terminal/replay.ts";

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

function specWarnings(old: Settings, next: Settings): string[] {
  const { entities } = domainOf(next);
  return domainOf(old).entities.flatMap(({ name, plural, fields }) => {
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

function dataMove(old: Answers, next: Answers): string[] {
  const [from, to] = [old.settings.store, next.settings.store];
  if (from && to && from !== to) {
    const canCopy = to === "postgres" && kindOf(next.settings) === "records";
    const advice = canCopy ? " The project's README has the command that does." : "";
    return [
      `The store changes from ${from} to ${to}. The data stays in the old one; this command copies none of it.${advice}`,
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
  return [...specWarnings(old.settings, next.settings), ...dataMove(old, next)];
}

/** What to do about the hosts that have the old entry, if it changes. */
export function hostEntryNotice(old: Project, next: Project): string | undefined {
  const entryOf = ({ name, launch, secrets }: Project): object => ({ name, launch, secrets });
  if (isDeepStrictEqual(entryOf(old), entryOf(next))) return;
  // `install` cannot tell a variable that an earlier run wrote from one that the user added.
  const stale = [
    ...Object.keys(old.launch.env).filter((name) => !(name in next.launch.env)),
    ...old.secrets.filter((name) => !next.secrets.includes(name) && !(name in next.launch.env)),
  ];
  const step =
    old.name !== next.name
      ? `Remove ${old.name} from each host that has it`
      : stale.length > 0
        ? `Run \`uninstall\` for each host that has it, or it keeps the old ${stale.join(" and ")}`
        : "Replace it in each host that has it";
  return `The host entry changes. ${step}; this prints the new one, and \`install\` writes it:\n  ${ownCommand(["config", next.dir])}`;
}
