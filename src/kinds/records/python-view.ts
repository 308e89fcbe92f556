// The names that a record domain's entities and prompts have in Python source.
import { pascalCase } from "change-case";
import { PYTHON_KEYWORDS } from "../../languages/python.ts";
import type { Entity, Schema, Workflow } from "../../spec/domain.ts";

const TYPES: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  array: "list[str]",
};

/** What the templates' modules call something, and the letters that ruff finds ambiguous. */
const GLOBALS =
  `I O embed_record open_table TypedDict Stamps ID PAGING QUERY ENTITIES TOOLS RESOURCES
  PROMPTS READ_ONLY ADDITIVE DESTRUCTIVE DESTRUCTIVE_IDEMPOTENT`.split(/\s+/);
/** What the functions that take a user's names as parameters need for themselves. */
const LOCALS = `l catalog models abridge embed_record text_block text record move current allowed
  advice`.split(/\s+/);

/** Gives each name that is wanted, with underscores after it until it is free. */
function namer(taken: string[]): (wanted: string) => string {
  const used = new Set([...PYTHON_KEYWORDS, ...GLOBALS, ...taken]);
  return function free(wanted): string {
    if (used.has(wanted)) return free(`${wanted}_`);
    used.add(wanted);
    return wanted;
  };
}

const typeOf = ({ type }: Schema): string | undefined => TYPES[String(type)];

/** The part of `recordsView` that this one builds on. */
interface Records {
  entities: Entity[];
  definitions: Record<string, object>;
}

export function pythonView(records: object, prompts: Workflow[], handlers: string[]): object {
  const { entities, definitions } = records as Records;
  const free = namer(handlers);
  const tables = new Map(entities.map(({ name, plural }) => [plural, free(`${name}_table`)]));
  const parameterOf = (name: string): string =>
    [...PYTHON_KEYWORDS, ...LOCALS, ...tables.values()].includes(name) ? `${name}_` : name;

  const entityViews = entities.map((entity) => ({
    ...entity,
    definition: JSON.parse(JSON.stringify(definitions[entity.plural])),
    symbol: free(entity.name.toUpperCase()),
    type: free(pascalCase(entity.name)),
    fieldsType: free(`${pascalCase(entity.name)}Fields`),
    table: tables.get(entity.plural),
    types: Object.fromEntries(entity.fields.map(({ name, schema }) => [name, typeOf(schema)])),
    hasPlainKeys: entity.fields.every(({ name }) => !PYTHON_KEYWORDS.includes(name)),
    stateParameter: parameterOf(entity.fields.find((field) => field.transitions)?.name ?? ""),
  }));

  const promptViews = prompts.map(({ name, arguments: args, text = [] }) => ({
    name,
    parameters: [
      ...args.filter((each) => each.required).map((each) => `${parameterOf(each.name)}: str`),
      ...args.filter((each) => !each.required).map((each) => `${parameterOf(each.name)}: str = ""`),
    ],
    text: text.map((part) =>
      typeof part === "string" ? part : { ...part, name: parameterOf(part.name) },
    ),
    embedded: args.flatMap((each) =>
      each.embeds
        ? { ...each, parameter: parameterOf(each.name), table: tables.get(each.embeds) }
        : [],
    ),
  }));

  const byName = (views: { name: string }[]): object =>
    Object.fromEntries(views.map((view) => [view.name, view]));
  return { entities: byName(entityViews), prompts: byName(promptViews) };
}
