// What a project's own tests create. They use as few fields as they can, so that adding a field
// seldom changes them.
import { sentenceCase } from "change-case";
import { isWide, LEADING_FIELDS } from "../../../lib/typescript/store/wide.ts";
import { definitionOf } from "../../settings/spec/definition.ts";
import type { Entity, Field, Verb } from "../../settings/spec/domain.ts";
import type { Plan } from "../plan/derive.ts";
import { type Numbered, numberedOf, samplesOf, takesCount } from "./samples.ts";

/** The most records of one entity that its own tests make, beside one for each required ref. */
const OWN_RECORDS = 10;
const MAX_LISTED_VALUES = 200;

/** A field that must differ in each record: by a number in its text, a list of values, or a count. */
type Distinct = { field: string; numbered?: Numbered; values?: unknown[] };

/** The part of an entity's test data that decides what a test file imports. */
export interface TestData {
  canCreate: boolean;
  distinct: Distinct[];
  parents: object[];
}

function wordsFor(field: Field, word = "Sample"): string {
  return `${word} ${sentenceCase(field.name).toLowerCase()}`;
}

const sampleOf = (field: Field, word?: string): unknown =>
  samplesOf(field, wordsFor(field, word), 1)[0];

const parentFields = ({ fields }: Entity): Field[] =>
  fields.filter((field) => field.to && field.required);

const isWritable = (field: Field): boolean => !field.transitions && !field.fill;

function isFreeText(entity: Entity, field: Field): boolean {
  const isText = field.type === "string" || field.type === "text";
  const hasRule = field.schema.pattern || entity.unique.flat().includes(field.name);
  return isText && isWritable(field) && !hasRule;
}

/** The tests compare a page with what they created, which has two fields beside those that it must. */
function isListedWhole(entity: Entity): boolean {
  const always = entity.fields.filter(
    ({ required, fill, schema }) => required || fill || schema.default !== undefined,
  );
  return !isWide(definitionOf(entity)) || always.length + 2 <= LEADING_FIELDS;
}

/** Gives each entity's test data, by its name. */
export function testDataOf(entities: Entity[], plan: Plan): Map<string, TestData> {
  const has = (name: string | undefined, verb: Verb): boolean =>
    plan.tools.some(({ of }) => of && of.entity.name === name && of.verb === verb);

  const recordCounts = new Map<Entity, number>();
  /** Each record of a test gets parents of its own. Required refs form no circle. */
  function recordsMade(entity: Entity): number {
    const known = recordCounts.get(entity);
    if (known !== undefined) return known;
    let count = OWN_RECORDS + parentFields(entity).length;
    for (const child of entities) {
      const links = parentFields(child).filter(({ to }) => to === entity.name);
      if (links.length > 0) count += links.length * recordsMade(child);
    }
    recordCounts.set(entity, count);
    return count;
  }

  function vary(entity: Entity, field: Field): Distinct | undefined {
    const numbered = numberedOf(field, wordsFor(field));
    if (numbered) return { field: field.name, numbered };
    if (takesCount(field)) return { field: field.name };
    const count = recordsMade(entity);
    const values = samplesOf(field, wordsFor(field), Math.min(count, MAX_LISTED_VALUES));
    return values.length === count ? { field: field.name, values } : undefined;
  }

  /** One field of each unique group that would clash; undefined stands for a group that has none. */
  function distinctOf(entity: Entity): (Distinct | undefined)[] {
    const chosen: (Distinct | undefined)[] = [];
    for (const group of entity.unique) {
      const members = entity.fields.filter(({ name }) => group.includes(name));
      const differs = (field: Field): boolean => {
        const isAbsent = !field.required && !field.fill && field.schema.default === undefined;
        return isAbsent || Boolean(field.to) || chosen.some((each) => each?.field === field.name);
      };
      if (members.some(differs)) continue;
      const ways = members.filter(isWritable).map((field) => vary(entity, field));
      chosen.push(ways.find((way) => way && !way.values) ?? ways.find(Boolean));
    }
    return chosen;
  }

  const creatable = new Map<Entity, boolean>();
  function canCreate(entity: Entity): boolean {
    const answer =
      creatable.get(entity) ??
      (has(entity.name, "create") &&
        !distinctOf(entity).includes(undefined) &&
        isListedWhole(entity) &&
        entity.fields.every((field) => !field.required || sampleOf(field) !== undefined) &&
        parentFields(entity).every(({ to }) => canCreate(named(to))));
    creatable.set(entity, answer);
    return answer;
  }

  function named(name: string | undefined): Entity {
    const entity = entities.find((each) => each.name === name);
    if (!entity) throw new Error(`There is no entity ${name}`);
    return entity;
  }

  function dataOf(entity: Entity) {
    const free = entity.fields.filter((field) => isFreeText(entity, field));
    const searched = free.find((field) => field.search);
    const [changed] = free;
    const distinct = distinctOf(entity).filter((each) => each !== undefined);
    const given = entity.fields
      .filter((field) => field.required || field === searched || field === changed)
      .filter((field) => isWritable(field) && !field.to)
      .filter((field) => !distinct.some((each) => each.field === field.name));
    const text = searched && has(entity.name, "search") && String(sampleOf(searched));
    const canChange = changed && has(entity.name, "update");
    return {
      canCreate: canCreate(entity),
      sample: Object.fromEntries(given.map((field) => [field.name, sampleOf(field)])),
      distinct,
      parents: parentFields(entity).map((field) => ({
        field: field.name,
        name: field.to,
        plural: named(field.to).plural,
        isList: field.type === "refs",
        refusesDelete: !field.onDelete && has(field.to, "delete"),
      })),
      query: text && (text.slice(1, 5) || text).toUpperCase(),
      change: canChange && { [changed.name]: sampleOf(changed, "Revised") },
    };
  }

  return new Map(entities.map((entity) => [entity.name, dataOf(entity)]));
}
