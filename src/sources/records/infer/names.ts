// Names for entities and fields, from whatever files and columns are called.
import { camelCase } from "change-case";
import pluralize from "pluralize";
import { wireName } from "../../../settings/spec/names.ts";
import { headingOf } from "../sheets/columns.ts";
import type { Column } from "./table.ts";

/** These leave room for a number that tells twins apart. */
const FIELD_LENGTH = 44;
const ENTITY_LENGTH = 28;

/** Every record has the first three, and tools or their results use the rest. */
const RESERVED = `id created_at updated_at clear limit cursor if_updated_at count passage`.split(
  " ",
);
const RESERVED_ENTITY = /^(sqlite_|pg_|(https?|wss?|ftp|history)$)/;

/** Nothing if the text has no ASCII form. `prefix` goes before a digit. */
function asciiName(text: string, maxLength: number, prefix: string): string | undefined {
  const spelled = text.replaceAll("%", " pct ").replaceAll("#", " num ");
  const words = wireName(spelled)
    .split("_")
    .filter((word) => /^[a-z\d]+$/.test(word));
  const name = words.join("_").replace(/^(?=\d)/, `${prefix}_`);
  const isMeaningful = /[a-z]/.test(words.join("")) || !/\p{L}/u.test(text);
  return (isMeaningful && name.slice(0, maxLength).replace(/_$/, "")) || undefined;
}

/** Gives out each name once, and numbers the later ones that want it. */
export class Names {
  readonly #taken = new Set<string>();

  /** Takes the name if it is free. */
  claim(name: string): boolean {
    const isFree = !this.#taken.has(camelCase(name));
    this.#taken.add(camelCase(name));
    return isFree;
  }

  take(wanted: string): string {
    let name = wanted;
    for (let number = 2; !this.claim(name); number += 1) name = `${wanted}_${number}`;
    return name;
  }
}

export interface EntityName {
  name: string;
  /** Absent where the usual one will do. */
  plural?: string;
  /** What the sheet is called, if the name does not say. */
  title?: string;
}

export function nameEntity(called: string, names: Names): EntityName {
  const ascii = asciiName(called, ENTITY_LENGTH, "sheet") ?? "record";
  const stem = RESERVED_ENTITY.test(ascii) ? `my_${ascii}`.slice(0, ENTITY_LENGTH) : ascii;
  const singular = stem.replace(/[a-z]{3,}$/, (word) => pluralize.singular(word));
  const name = names.take(singular);
  const usual = name.replace(/[^_]+$/, (word) => pluralize(word));
  const wanted = name === singular && singular !== stem ? stem : /\d$/.test(name) ? name : usual;
  const plural = wanted === name ? name : names.take(wanted);
  const isNamed = [name, plural].includes(wireName(called));
  return {
    name,
    ...(plural !== usual && { plural }),
    ...(!isNamed && { title: headingOf(called, 0) }),
  };
}

/** A heading that is a name already keeps it, since an import gives a name to its own field. */
export function nameFields(entity: string, columns: Column[]): string[] {
  const names = new Names();
  const wanted = columns.map(({ heading, number }) => {
    const name = asciiName(heading, FIELD_LENGTH, "column") ?? `column_${number}`;
    return RESERVED.includes(name) ? `${entity}_${name}` : name;
  });
  const keeps = columns.map(({ heading }, at) => heading === wanted[at] && names.claim(heading));
  for (const { heading } of columns) {
    if (/^[a-z][a-z\d_]*$/.test(heading)) names.claim(heading);
  }
  return wanted.map((name, at) => (keeps[at] ? name : names.take(name)));
}
