// What the Python templates need of an operation: a typed signature and a docstring.

import { PYTHON_KEYWORDS } from "../../settings/spec/names.ts";
import type { ApiOperation, PlainSchema } from "./document/catalog.ts";

/** The names that a rendered file or its linter has another use for. */
const RESERVED =
  "False None True ENDPOINT FIXED FIELDS arguments call_api context read_api variables with_details l I O";
const RESERVED_FOR_FUNCTIONS =
  "tool resource open_world object_schema str int float bool list dict";

const HINTS: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  object: "dict[str, Any]",
};

const LINE_WIDTH = 100;

function isTaken(name: string, words: string): boolean {
  return PYTHON_KEYWORDS.includes(name) || words.split(" ").includes(name);
}

/** The runtime drops one trailing underscore, so a name that ends in one gets another. */
export function parameterName(name: string): string {
  return isTaken(name, RESERVED) || name.endsWith("_") ? `${name}_` : name;
}

export function functionName(name: string): string {
  return isTaken(name, `${RESERVED} ${RESERVED_FOR_FUNCTIONS}`) ? `${name}_` : name;
}

/** The docstring's lines, with its quotes. None if the text would not come back from it unchanged. */
export function docstringOf(text: string): string[] | false {
  if (/[^ -~]|\\|"""|^"|"$/.test(text)) {
    return false;
  }
  if (text.length <= LINE_WIDTH - 10) {
    return [`"""${text}"""`];
  }
  // A line that starts like an item of a list would keep its line break.
  const words = `"""${text}`.split(/ (?![-*] |\d+\. )/);
  const lines = [words.shift() ?? ""];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (longer.length <= LINE_WIDTH - 4) {
      lines[lines.length - 1] = longer;
    } else {
      lines.push(word);
    }
  }
  return lines.length > 1 && [...lines, '"""'];
}

interface Hint {
  type: string;
  /** Those that the type does not already say. */
  keywords: PlainSchema;
}

/** Such as `Literal["a", "b"]`, if the schema is a short choice of plain words. */
function literalOf({ type, enum: values = [] }: PlainSchema): string | undefined {
  const choices = values.map((value) => JSON.stringify(value)).join(", ");
  const isPlain = type === "string" && /^("[\w .-]+"(, |$))+$/.test(choices);
  return isPlain && choices.length <= 60 ? `Literal[${choices}]` : undefined;
}

function listHintOf(schema: PlainSchema): Hint {
  const { type: _, items = {}, ...others } = schema;
  const item = hintOf(items);
  const isSaid = items.type !== "object" && Object.keys(item.keywords).length === 0;
  return isSaid && item.type !== "Any"
    ? { type: `list[${item.type}]`, keywords: others }
    : { type: `list[${HINTS[items.type ?? ""] ?? "Any"}]`, keywords: { ...others, items } };
}

function hintOf(schema: PlainSchema): Hint {
  const { type, ...keywords } = schema;
  const literal = literalOf(schema);
  if (literal) {
    delete keywords.enum;
    return { type: literal, keywords };
  }
  if (type === "array") {
    return listHintOf(schema);
  }
  if (keywords.additionalProperties === true) {
    delete keywords.additionalProperties;
  }
  return { type: HINTS[type ?? ""] ?? "Any", keywords };
}

interface ParameterScope {
  name: string;
  type: string;
  /** What `Annotated` adds to the type: a description, or keywords. */
  note: string | PlainSchema | false;
  fallback: string;
  fitsOneLine: boolean;
}

function parameterScope(
  argument: string,
  schema: PlainSchema,
  isRequired: boolean,
): ParameterScope {
  const { type: bare, keywords } = hintOf(schema);
  const name = parameterName(argument);
  const type = isRequired || bare === "Any" ? bare : `${bare} | None`;
  const fallback = isRequired ? "" : " = None";
  const { description, ...rules } = keywords;
  const note = Object.keys(rules).length > 0 ? keywords : (description ?? false);

  // JSON with these spaces is never shorter than Python's literal, and bytes never fewer than columns.
  const written = JSON.stringify(note).replace(/":|,/g, "$& ");
  const line = `    ${name}: Annotated[${type}, ${written}]${fallback},`;
  return { name, type, note, fallback, fitsOneLine: Buffer.byteLength(line) <= LINE_WIDTH };
}

export function pythonToolScope(
  operation: ApiOperation,
  description: string,
  hints: string,
  hasDefaultFields: boolean,
): object {
  const entries = Object.entries(operation.arguments);
  // Otherwise the schema stands in the file, and the function takes `**arguments`.
  const hasSignature = entries.every(([name]) => /^(?!__)[a-z_]\w*$/i.test(name));
  const parameters = entries.map(([name, schema]) => ({
    argument: name,
    ...parameterScope(name, schema, operation.required.includes(name)),
  }));

  const types = parameters.map(({ type }) => type).join(" ");
  const typing = [
    (hasDefaultFields || parameters.some(({ note }) => note)) && "Annotated",
    /\bAny\b/.test(types.replace(/"[^"]*"/g, "")) && "Any",
    types.includes("Literal[") && "Literal",
  ];
  const given = [...parameters, { argument: "reply_fields", name: "reply_fields" }];
  const members = given.map(({ argument, name }) => `"${argument}": ${name}`);
  const docstring = docstringOf(description);
  const decorator = `@tool(title=${JSON.stringify(operation.summary)}, annotations=open_world(${hints}))`;
  return {
    function: functionName(operation.name),
    docstring,
    isDecoratorShort: hasSignature && docstring !== false && decorator.length <= LINE_WIDTH,
    hasSignature,
    parameters,
    members: members.join(";; "),
    typing: hasSignature ? typing.filter(Boolean).join(", ") : "Any",
  };
}
