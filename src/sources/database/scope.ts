// What the templates of a database project read.
import { withHidden } from "../../../lib/typescript/database/postgres/hidden-query.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Field } from "../../settings/spec/domain.ts";
import { PYTHON_KEYWORDS } from "../../settings/spec/names.ts";
import type { ExampleCall } from "../kind.ts";
import { offeredQueriesOf, type SavedQuery } from "./queries.ts";

/** Names that the Python file uses itself. A trailing underscore does not show on the wire. */
const TAKEN_IN_PYTHON = [
  ...PYTHON_KEYWORDS,
  ...["read_page", "change_rows", "decimal_param", "to_json", "statement"],
  ...["context", "details", "with_details"],
];

/** Every other type is a `str`. */
const PYTHON_TYPES: Partial<Record<Field["type"], string>> = {
  integer: "int",
  number: "float",
  decimal: "str | float",
  boolean: "bool",
  list: "list[str]",
  ref: "int",
  refs: "list[int]",
};

const EXAMPLES: Partial<Record<Field["type"], string>> = {
  string: "example",
  text: "example",
  boolean: "true",
  date: "2030-01-31",
  datetime: "2030-01-31T09:30:00Z",
  email: "ada@example.com",
  url: "https://example.com/",
  list: "[]",
  refs: "[]",
};

const isList = (field: Field): boolean => field.schema.type === "array";
const isDecimal = (field: Field): boolean => field.type === "decimal";
const isRequired = (field: Field): boolean => field.required && field.schema.default === undefined;
const mayBeAbsent = (field: Field): boolean =>
  !field.required && field.schema.default === undefined;

function pythonName(name: string): string {
  return TAKEN_IN_PYTHON.includes(name) ? `${name}_` : name;
}

function pythonParameter(field: Field): string {
  const type = PYTHON_TYPES[field.type] ?? "str";
  return `${pythonName(field.name)}: ${type}${mayBeAbsent(field) ? " | None = None" : ""}`;
}

/** What a decimal is held to, each written as its name, the separator and its value. */
function decimalRules({ scale, schema: { minimum, maximum } }: Field, separator: string): string {
  const rules = Object.entries({ scale, minimum, maximum });
  const given = rules.filter(([, value]) => value !== undefined);
  return given.map((rule) => rule.join(separator)).join(", ");
}

function pythonValue(field: Field): string {
  const name = pythonName(field.name);
  if (isDecimal(field)) {
    return `decimal_param("${field.name}", ${name}, ${decimalRules(field, "=")})`;
  }
  if (!isList(field)) {
    return name;
  }
  return mayBeAbsent(field) ? `None if ${name} is None else to_json(${name})` : `to_json(${name})`;
}

function typescriptValue(field: Field): string {
  const value = `args.${field.name}`;
  if (isDecimal(field)) {
    return `decimalParam("${field.name}", ${value}, { ${decimalRules(field, ": ")} })`;
  }
  if (!isList(field)) {
    return mayBeAbsent(field) ? `${value} ?? null` : value;
  }
  return mayBeAbsent(field)
    ? `${value} ? JSON.stringify(${value}) : null`
    : `JSON.stringify(${value})`;
}

function argumentSchema(field: Field): object {
  return isDecimal(field) ? { ...field.schema, type: ["string", "number"] } : field.schema;
}

const CURSOR_SCHEMA = {
  type: "string",
  maxLength: 20,
  description: "The nextCursor of the page before",
};

/** The argument that pages a query, named so that it is none of the query's own. */
function cursorName(fields: Field[], name = "cursor"): string {
  return fields.some((field) => field.name === name) ? cursorName(fields, `next_${name}`) : name;
}

function queryScope({ operation, sql, params, arguments: fields }: SavedQuery): object {
  const inPythonOrder = fields.toSorted((a, b) => Number(mayBeAbsent(a)) - Number(mayBeAbsent(b)));
  const isRead = operation.effect === "read";
  const cursor = cursorName(fields);
  return {
    sql,
    isRead,
    cursor,
    hasProperties: isRead || fields.length > 0,
    hasArguments: fields.length > 0,
    hasList: fields.some(isList),
    hasDecimal: fields.some(isDecimal),
    properties: {
      ...Object.fromEntries(fields.map((field) => [field.name, argumentSchema(field)])),
      ...(isRead && { [cursor]: CURSOR_SCHEMA }),
    },
    required: fields.filter(isRequired).map(({ name }) => name),
    typescript: { values: params.map(typescriptValue) },
    python: {
      name: ["tool", "object_schema"].includes(operation.name)
        ? `${operation.name}_`
        : pythonName(operation.name),
      parameters: [
        ...inPythonOrder.map(pythonParameter),
        ...(isRead ? [`${cursor}: str | None = None`] : []),
      ],
      values: params.map(pythonValue),
      members: fields.map(({ name }) => `"${name}": ${pythonName(name)}`).join(";; "),
    },
  };
}

function exampleValue({ type, schema }: Field): string {
  const number = Math.min(Math.max(1, schema.minimum ?? 1), schema.maximum ?? Infinity);
  return String(schema.enum?.[0] ?? EXAMPLES[type] ?? number);
}

/** A call to show a newcomer: of a query that reads, with as few made-up values as can be. */
export function exampleQueryCall(queries: SavedQuery[]): ExampleCall {
  const needs = (query: SavedQuery): Field[] => query.arguments.filter(isRequired);
  const [query] = queries
    .filter(({ operation }) => operation.effect === "read")
    .toSorted((a, b) => needs(a).length - needs(b).length);
  if (!query) {
    return { name: "" };
  }
  const values = needs(query).map((field) => [field.name, exampleValue(field)]);
  return { name: query.operation.name, arguments: Object.fromEntries(values) };
}

/** Whatever could end the text, or the block or the fence around it, is written as an escape. */
function postgresText(text: string): string {
  const escaped = text.replace(
    /[^\p{L}\p{N}_. -]/gu,
    (sign) => `\\U${sign.codePointAt(0)?.toString(16).padStart(8, "0")}`,
  );
  return escaped === text ? `'${text}'` : `E'${escaped}'`;
}

export function databaseScope(settings: Settings): object {
  const { hide = [], show = [] } = settings;
  const queries = offeredQueriesOf(settings);
  return {
    hide,
    show,
    withHidden: withHidden(`ARRAY[${hide.map(postgresText).join(", ")}]`),
    hasQueries: queries.length > 0,
    savedQueries: Object.fromEntries(
      queries.map((each) => [each.operation.name, queryScope(each)]),
    ),
  };
}
