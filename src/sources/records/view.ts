// What the templates of a record domain read: each entity's definition, its tools, and data for its tests.

import type { Entity, Field } from "../../settings/spec/domain.ts";
import { addressOf } from "../../settings/spec/entity-operations.ts";
import type { Plan } from "../plan/derive.ts";
import { testDataOf } from "./test-data.ts";

const namesOf = (fields: Field[]): string[] => fields.map((field) => field.name);
const isText = ({ type }: Field): boolean => type === "string" || type === "text";
const unlessEmpty = <Item>(items: Item[]): Item[] | undefined =>
  items.length > 0 ? items : undefined;

function table<Value>(
  fields: Field[],
  pick: (field: Field) => Value | undefined,
): Record<string, Value> | undefined {
  const entries = fields.flatMap((field) =>
    pick(field) === undefined ? [] : [[field.name, pick(field)]],
  );
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** The entity as the generated project holds it. */
function definitionOf({ name, scheme, fields, unique, renamedFrom }: Entity): object {
  const texts = fields.filter((field) => isText(field) && !field.fill);
  const short = texts.filter((field) => (field.schema.maxLength ?? 0) <= 500);
  return {
    name,
    scheme,
    fields: table(fields, (field) => field.schema),
    required: namesOf(fields.filter((field) => field.required)),
    search: namesOf(fields.filter((field) => field.search)),
    filters: namesOf(fields.filter((field) => field.filter)),
    label: (short.find((field) => field.required) ?? short[0])?.name,
    references: table(fields, (field) => field.to),
    transitions: table(fields, (field) => field.transitions),
    decimals: table(fields, (field) => field.scale),
    unique: unlessEmpty(unique),
    onDelete: table(fields, (field) => field.onDelete),
    filledWithCaller: unlessEmpty(namesOf(fields.filter((field) => field.fill))),
    renamedFrom,
    renamedFields: table(fields, (field) => field.renamedFrom),
  };
}

function stateOf({ name, schema, transitions = {} }: Field): object {
  const initial = String(schema.default);
  const allowed = transitions[initial] ?? [];
  const others = schema.enum?.map(String).filter((state) => state !== initial) ?? [];
  return {
    field: name,
    initial,
    legal: allowed.find((state) => state !== initial),
    illegal: others.find((state) => !allowed.includes(state)),
  };
}

/** Text for the inside of a JavaScript template literal, with nothing invisible left in it. */
function insideTemplate(text: string): string {
  return text
    .replace(/[\\`]|\$(?=\{)/g, "\\$&")
    .replaceAll("\n", "\\n")
    .replace(/\p{C}|(?! )\p{Z}/gu, (hidden) => `\\u{${hidden.codePointAt(0)?.toString(16)}}`);
}

/** By verb, the two halves of each description, for a tool's file to put the derived phrase between. */
function templateWordingOf(tools: Plan["tools"]): object {
  const halves = tools.flatMap(({ of }) => {
    if (!of) return [];
    const { before, after } = of.wording;
    return [[of.verb, { before: insideTemplate(before), after: insideTemplate(after) }]];
  });
  return Object.fromEntries(halves);
}

function entityView(entity: Entity, plan: Plan, test: unknown): Entity & Record<string, unknown> {
  const state = entity.fields.find((field) => field.transitions);
  const tools = plan.tools.filter((tool) => tool.of?.entity === entity);
  const needed = entity.fields.filter(
    (field) => field.required && field.schema.default === undefined,
  );
  return {
    ...entity,
    address: addressOf(entity),
    templateWording: templateWordingOf(tools),
    has: Object.fromEntries(tools.map((tool) => [tool.of?.verb, true])),
    /** What create must be given. */
    needed: namesOf(needed),
    state: state && stateOf(state),
    test,
  };
}

export function recordsView(entities: Entity[], plan: Plan): object {
  const verbs = new Set(plan.tools.map((tool) => tool.of?.verb));
  const testData = testDataOf(entities, plan);
  const views = entities.map((entity) => entityView(entity, plan, testData.get(entity.name)));
  const creating = [...testData.values()].filter((test) => test.canCreate);
  const fields = entities.flatMap((entity) => entity.fields);
  const hasType = (...types: Field["type"][]): boolean =>
    fields.some((field) => types.includes(field.type));
  return {
    /** The library holds the code for these only if the spec uses them. */
    specHas: {
      references: fields.some((field) => field.to),
      states: fields.some((field) => field.transitions),
      refLists: hasType("refs"),
      decimals: hasType("decimal"),
      encoded: hasType("decimal", "refs"),
      textRules:
        hasType("email", "url") || fields.some((field) => isText(field) && field.schema.pattern),
      unique: entities.some((entity) => entity.unique.length > 0),
      onDelete: fields.some((field) => field.onDelete),
      renames: [...entities, ...fields].some((each) => each.renamedFrom),
      fill: fields.some((field) => field.fill),
    },
    uses: {
      ...Object.fromEntries([...verbs].map((verb) => [verb, true])),
      promptArguments:
        entities.length > 0 && plan.prompts.some((prompt) => prompt.arguments.length > 0),
      embedding: plan.prompts.some((prompt) =>
        prompt.arguments.some((argument) => argument.embeds),
      ),
    },
    embedsOptionalRecord: Object.fromEntries(
      plan.prompts.map((prompt) => [
        prompt.name,
        prompt.arguments.some((argument) => argument.embeds && !argument.required),
      ]),
    ),
    definitions: Object.fromEntries(
      entities.map((entity) => [entity.plural, definitionOf(entity)]),
    ),
    testsCreate: creating.length > 0,
    testsNumber: creating.some((test) => test.distinct.length > 0),
    entities: views,
    entitiesByName: Object.fromEntries(views.map((view) => [view.name, view])),
  };
}
