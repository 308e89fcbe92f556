// What the templates of a record domain read: each entity's definition, its tools, and data for its tests.

import { isWide } from "../../../lib/typescript/store/wide.ts";
import { definitionOf } from "../../settings/spec/definition.ts";
import type { Entity, Field } from "../../settings/spec/domain.ts";
import { addressOf } from "../../settings/spec/entity-operations.ts";
import type { Plan } from "../plan/derive.ts";
import { testDataOf } from "./test-data.ts";

const namesOf = (fields: Field[]): string[] => fields.map((field) => field.name);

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

const explainsFields = (entity: Entity, plan: Plan): boolean =>
  plan.tools.some(({ of }) => of?.entity === entity && of.explainsFields);

/** With what only the plan and the settings know. */
function servedDefinition(entity: Entity, plan: Plan, confirm: string[]): object {
  const verbsOf = (tools: Plan["tools"]) =>
    tools.flatMap(({ of }) => (of?.entity === entity ? of.verb : []));
  const confirmed = verbsOf(plan.tools.filter(({ name }) => confirm.includes(name)));
  return {
    ...definitionOf(entity),
    explainsFields: explainsFields(entity, plan) || undefined,
    tools: entity.historyDays && verbsOf(plan.tools),
    confirmed: entity.historyDays && confirmed.length > 0 ? confirmed : undefined,
  };
}

function entityScope(
  entity: Entity,
  plan: Plan,
  confirm: string[],
  test: unknown,
): Entity & Record<string, unknown> {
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
    isWide: isWide(definitionOf(entity)),
    explainsFields: explainsFields(entity, plan),
    confirmsUpdate: confirm.includes(`${entity.plural}_update`),
    state: state && stateOf(state),
    test,
  };
}

export function recordsScope(entities: Entity[], plan: Plan, confirm: string[]): object {
  const testData = testDataOf(entities, plan);
  const scopes = entities.map((entity) =>
    entityScope(entity, plan, confirm, testData.get(entity.name)),
  );
  const creating = [...testData.values()].filter((test) => test.canCreate);
  return {
    uses: {
      query: plan.tools.some((tool) => tool.of?.verb === "query"),
      history: entities.some((entity) => entity.historyDays),
    },
    embedsOptionalRecord: Object.fromEntries(
      plan.prompts.map((prompt) => [
        prompt.name,
        prompt.arguments.some((argument) => argument.embeds && !argument.required),
      ]),
    ),
    definitions: Object.fromEntries(
      entities.map((entity) => [entity.plural, servedDefinition(entity, plan, confirm)]),
    ),
    testsCreate: creating.length > 0,
    testsNumber: creating.some((test) => test.distinct.length > 0),
    entities: scopes,
    entitiesByName: Object.fromEntries(scopes.map((scope) => [scope.name, scope])),
  };
}
