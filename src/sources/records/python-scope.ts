// The names that a record domain's entities, tools and prompts have in Python source.
import { pascalCase, snakeCase } from "change-case";
import type { Entity, Schema, Verb, Workflow } from "../../settings/spec/domain.ts";
import { addressOf, describeDeletion } from "../../settings/spec/entity-operations.ts";
import { PYTHON_KEYWORDS } from "../../settings/spec/names.ts";
import type { Plan } from "../plan/derive.ts";
import type { TestData } from "./test-data.ts";

const LINE_WIDTH = 100;

const TYPES: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
};

/** The code that completes a tool's description, given the name of its entity's constant. */
const PHRASES: Partial<Record<Verb, (symbol: string) => string>> = {
  list: (symbol) => `filter_clause(${symbol})`,
  search: (symbol) => `searched_fields(${symbol})`,
  transition: (symbol) => `allowed_moves(${symbol})`,
  delete: (symbol) => `${symbol}.delete_warning`,
};

const words = (text: string): string[] => text.split(/\s+/);

/** What an entity's constant and types stand beside, and the letters that ruff finds ambiguous. */
const GLOBALS =
  words(`I O Any Annotated Sequence TypedDict Unpack Content Context Entity Found Page Stamps ID
  IDS_SCHEMA IF_UPDATED_AT PAGING QUERY ENTITIES READ_ONLY ADDITIVE DESTRUCTIVE DESTRUCTIVE_IDEMPOTENT`);
/** What the functions that take a user's names need for themselves. */
const LOCALS = words(`l list str prompt table record records text text_block change_state
  complete_id embed_record open_table shorten context describe_change move`);

type Namer = (wanted: string, suffix?: string) => string;

/** Gives each name that is wanted, with a suffix after it until it is free. */
function namer(taken: string[]): Namer {
  const used = new Set([...PYTHON_KEYWORDS, ...taken]);
  return function free(wanted, suffix = "_"): string {
    if (used.has(wanted)) return free(wanted + suffix, suffix);
    used.add(wanted);
    return wanted;
  };
}

const avoiding = (name: string, taken: string[]): string =>
  PYTHON_KEYWORDS.includes(name) || taken.includes(name) ? `${name}_` : name;

/** The import as ruff orders and wraps it: constants come before classes. */
function entityImport(names: string[]): string {
  const sortKey = (name: string): string => {
    const isConstant = name.length > 1 && name === name.toUpperCase();
    const padded = name.replace(/\d+/g, (digits) => digits.padStart(32, "0"));
    return `${isConstant ? 0 : 1} ${padded.toLowerCase()} ${name}`;
  };
  const sorted = names.toSorted((a, b) => (sortKey(a) < sortKey(b) ? -1 : 1));
  const line = `from ..entities import ${sorted.join(", ")}`;
  if (line.length <= LINE_WIDTH) return line;
  return `from ..entities import (\n${sorted.map((name) => `    ${name},\n`).join("")})`;
}

const typeOf = ({ type, items }: Schema): string | undefined =>
  items ? `list[${typeOf(items)}]` : TYPES[String(type)];
const stateFieldOf = ({ fields }: Entity): string =>
  fields.find((field) => field.transitions)?.name ?? "";
const tableOf = ({ name }: Entity): string => `${name}_table`;

interface Scope {
  name: string;
  [more: string]: unknown;
}

function byName(scopes: Scope[]): Record<string, Scope> {
  return Object.fromEntries(scopes.map((scope) => [scope.name, scope]));
}

/** The part of `recordsScope` that this one builds on. */
interface Records {
  entities: (Entity & { has: Partial<Record<Verb, true>>; test: TestData })[];
  definitions: Record<string, object>;
}

interface NamedEntity extends Entity {
  symbol: string;
  type: string;
  fieldsType: string;
}

function nameEntities(entities: Entity[]): NamedEntity[] {
  const free = namer(GLOBALS);
  return entities.map((entity) => ({
    ...entity,
    symbol: free(entity.name.toUpperCase(), "_ENTITY"),
    type: free(pascalCase(entity.name), "Record"),
    fieldsType: free(`${pascalCase(entity.name)}Fields`),
  }));
}

/** The arguments of `Entity`. What depends on other entities is worked out here. */
function definitionOf(entity: Entity, { entities, definitions }: Records): object {
  const shared = Object.entries(definitions[entity.plural] ?? {});
  const hasEffects = entities.some(({ fields }) =>
    fields.some(({ to, onDelete }) => to === entity.name && onDelete),
  );
  return {
    ...Object.fromEntries(shared.map(([key, value]) => [snakeCase(key), value])),
    delete_warning: describeDeletion(entity, entities) || undefined,
    delete_has_effects: hasEffects || undefined,
  };
}

function entityScope(entity: NamedEntity, records: Records): Scope {
  const { symbol, type, fieldsType, fields } = entity;
  return {
    ...entity,
    address: addressOf(entity),
    definition: JSON.parse(JSON.stringify(definitionOf(entity, records))),
    imports: {
      entity: entityImport([symbol]),
      record: entityImport([symbol, type]),
      drafts: entityImport([symbol, fieldsType]),
      fields: entityImport([symbol, type, fieldsType]),
    },
    types: Object.fromEntries(fields.map(({ name, schema }) => [name, typeOf(schema)])),
    hasPlainKeys: fields.every(({ name }) => !PYTHON_KEYWORDS.includes(name)),
    stateField: stateFieldOf(entity),
    stateParameter: avoiding(stateFieldOf(entity), LOCALS),
  };
}

/** A description in the form that the `sentence` helper takes: text, and the code between it. */
function toolScope({ name, of }: Plan["tools"][number], entities: NamedEntity[]): Scope {
  const symbol = entities.find((entity) => entity.name === of?.entity.name)?.symbol ?? "";
  const { before = "", after = "" } = of?.wording ?? {};
  const phrase = of && PHRASES[of.verb];
  const parts = [
    before,
    ...(phrase ? [{ name: phrase(symbol) }, after] : []),
    ...(of?.explainsFields ? [{ name: `describe_fields(${symbol})` }] : []),
  ];
  const text = parts.map((part) => (typeof part === "string" ? part : `{${part.name}}`)).join("");
  return {
    name,
    description: parts,
    isDescriptionLong: parts.length > 1 && `    description=f"${text}",`.length > LINE_WIDTH,
  };
}

function promptScope(prompt: Workflow, entities: NamedEntity[], locals: string[]): Scope {
  const { name, arguments: args, text = [] } = prompt;
  const parameters = args.map((argument) => {
    const parameter = avoiding(argument.name, locals);
    const entity = entities.find(({ plural }) => plural === argument.embeds);
    const description = JSON.stringify(argument.description);
    const oneLine = `    ${parameter}: Annotated[str, ${description}]${argument.required ? "" : ' = ""'},`;
    return {
      ...argument,
      parameter,
      table: entity && tableOf(entity),
      isLong: oneLine.length > LINE_WIDTH,
    };
  });
  const embedded = parameters.filter((each) => each.table);
  const used = entities.filter(({ plural }) => args.some(({ embeds }) => embeds === plural));
  const firstOptional = args.findIndex((argument) => !argument.required);

  return {
    name,
    function: avoiding(name, locals),
    parameters,
    // Only then may a required parameter follow one with a default.
    isKeywordOnly: firstOptional >= 0 && args.slice(firstOptional).some((each) => each.required),
    text: text.map((part) =>
      typeof part === "string" ? part : { ...part, name: avoiding(part.name, locals) },
    ),
    embedded,
    isAlwaysEmbedded: embedded.every((each) => each.required),
    tables: used.map((entity) => ({ table: tableOf(entity), symbol: entity.symbol })),
    entityImport: entityImport(used.map((entity) => entity.symbol)),
  };
}

export function pythonScope(shared: object, plan: Plan): object {
  const records = shared as Records;
  const entities = nameEntities(records.entities);
  const promptLocals = [...LOCALS, ...entities.map(tableOf)];
  return {
    entities: byName(entities.map((entity) => entityScope(entity, records))),
    tools: byName(plan.tools.map((tool) => toolScope(tool, entities))),
    prompts: byName(plan.prompts.map((prompt) => promptScope(prompt, entities, promptLocals))),
    testsRefusal: records.entities.some(
      ({ has, test }) =>
        has.get || (test.canCreate && (has.delete || (has.update && test.parents.length > 0))),
    ),
    testsRpcError: records.entities.some(({ has }) => !has.get || !has.create),
  };
}
