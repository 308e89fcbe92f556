// Finds the column that identifies a sheet's rows, and those that hold the keys of another sheet.
// Values alone do not tell: every quantity is also some customer's number.
import pluralize from "pluralize";
import { wireName } from "../../../settings/spec/names.ts";
import { shown } from "../sheets/mistakes.ts";
import type { Column } from "./table.ts";
import type { Typed } from "./types.ts";

export interface DraftField extends Typed {
  name: string;
  column: Column;
}

export interface DraftEntity {
  name: string;
  /** What its file or sheet is called. */
  called: string;
  count: number;
  fields: DraftField[];
}

const MAX_KEY_LENGTH = 200;
const KEY_WORD = "id|key|code|sku|no|nr|num|number|ref|reference|uuid|guid";
const KEY_HEADING = /^(id|key|code|sku|no|nr|uuid|guid|isbn|urn|email|编号|編號|番号|번호|코드)$/;
const KEY_ENDING = new RegExp(`_?(${KEY_WORD}|编号|編號|番号|번호|코드)$`);
const PARENT_HEADING = /parent|manager|supervisor|boss|reports_to/;
/** Such as A-17. */
const CODE = /^(?=.*\d)(?=.*\p{L})\S+$/u;

/** In the form of a name, with the letters of any script. */
const headingOf = ({ column }: DraftField): string => wireName(column.heading).normalize("NFC");

const textsOf = ({ column }: DraftField): string[] =>
  [...column.values].map((cell) => String(cell).trim());

function mayBeKey({ count }: DraftEntity, field: DraftField): boolean {
  const { spec, column, absent = [] } = field;
  const isWhole = column.values.size === count && count > 0 && absent.length === 0;
  if (!isWhole || (spec.type !== "string" && spec.type !== "integer")) return false;
  const texts = textsOf(field);
  return new Set(texts).size === count && texts.every(({ length }) => length <= MAX_KEY_LENGTH / 2);
}

/** Whether the heading speaks of the entity, as `Customer No` and `billing_customer` do. */
function mentions(field: DraftField, { name, called }: DraftEntity): boolean {
  const heading = headingOf(field);
  const subject = `_${pluralize.singular(heading.replace(KEY_ENDING, ""))}`;
  const isForeign =
    /\P{ASCII}/u.test(called) && heading.includes(wireName(called).normalize("NFC"));
  return subject.endsWith(`_${name}`) || subject === `_${name.replaceAll("_", "")}` || isForeign;
}

function ownKey(entity: DraftEntity): DraftField | undefined {
  return entity.fields.find((field, index) => {
    if (!mayBeKey(entity, field)) return false;
    const heading = headingOf(field);
    if (KEY_HEADING.test(heading)) return true;
    if (KEY_ENDING.test(heading) && mentions(field, entity)) return true;
    const isNamedAsKey = new RegExp(`(^|_)(${KEY_WORD})$|objectid|编号|番号|번호`).test(heading);
    return index === 0 && (isNamedAsKey || textsOf(field).every((text) => CODE.test(text)));
  });
}

/** Whether anything but the values says that a field names the records of `target` by `key`. */
function pointsAt(
  entity: DraftEntity,
  field: DraftField,
  target: DraftEntity,
  key: DraftField,
  isOwnKey: boolean,
): boolean {
  if (entity === target) return field !== key && isOwnKey && PARENT_HEADING.test(headingOf(field));
  if (mentions(field, entity) && mayBeKey(entity, field)) return false;
  const isName = key.spec.type === "string";
  if (mentions(field, target)) return isOwnKey || isName;

  const isSameHeading =
    headingOf(field) === headingOf(key) && !/^(id|no|nr|num|number)$/.test(headingOf(key));
  if (isSameHeading) return isOwnKey || (key === target.fields[0] && !mayBeKey(entity, field));
  return isOwnKey && isName && textsOf(field).every((text) => CODE.test(text));
}

function makeKey(field: DraftField, why: string): void {
  if (field.spec.unique) return;
  const { maxLength: _, ...spec } = field.spec;
  field.spec = { ...spec, required: true, unique: true };
  field.reason += `; it is a key, as ${why}`;
}

/** Changes the specs and reasons of the fields that are keys or refs. */
export function linkEntities(entities: DraftEntity[]): void {
  const ownKeys = new Set(entities.map(ownKey));
  const keys = entities.flatMap((target) =>
    target.fields
      .filter((key) => (entities.length > 1 ? mayBeKey(target, key) : ownKeys.has(key)))
      .map((key) => ({ target, key, known: new Set(textsOf(key)) })),
  );
  keys.sort((a, b) => Number(ownKeys.has(b.key)) - Number(ownKeys.has(a.key)));

  // Of two sheets with the same keys, the later refers to the earlier.
  for (const entity of entities.toReversed()) {
    for (const field of entity.fields) {
      const { type, unique } = field.spec;
      if (unique || field.column.filled === 0 || (type !== "string" && type !== "integer"))
        continue;
      const candidates = keys
        .filter(
          ({ target, key }) =>
            key.spec.type !== "ref" && pointsAt(entity, field, target, key, ownKeys.has(key)),
        )
        .map((candidate) => ({
          ...candidate,
          strays: textsOf(field).filter((text) => !candidate.known.has(text)),
        }))
        .sort(
          (a, b) =>
            a.strays.length - b.strays.length ||
            Number(mentions(field, b.target)) - Number(mentions(field, a.target)),
        );

      const [{ target, key, strays = [] } = {}] = candidates;
      if (!target || !key) continue;
      if (strays.length === 0) {
        field.spec = { type: "ref", to: target.name, by: key.name };
        field.reason = `has only values of ${key.name} in ${target.called}`;
        makeKey(key, `${field.name} in ${entity.called} refers to it`);
      } else if (strays.length < field.column.values.size) {
        field.reason += `; it is no ref, as ${target.called} has no ${key.name} ${shown(strays[0])}`;
      }
    }
  }

  for (const key of ownKeys) {
    if (key && key.spec.type !== "ref")
      makeKey(key, "it is named or written like one, and no two rows share it");
  }
}
