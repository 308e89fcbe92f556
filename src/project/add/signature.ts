// The arguments of an addition as source code, laid out as each language's formatter would leave them.

import type { Field, Schema } from "../../settings/spec/domain.ts";
import { PYTHON_KEYWORDS } from "../../settings/spec/names.ts";
import { fits, literal, pythonSyntax, typescriptSyntax } from "../render/literals.ts";

/** Keywords, the names that the rendered file uses, and one that ruff finds ambiguous. */
const TAKEN_IN_PYTHON = [
  ...PYTHON_KEYWORDS,
  ..."locals lines text_block l context question arguments with_details".split(" "),
];
const TAKEN_FOR_FUNCTIONS = "tool resource prompt open_world str int float bool list".split(" ");

const PYTHON_TYPES: Record<string, string> = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  array: "list[str]",
};

export function pythonTypeOf({ type }: Schema): string {
  const names = [type].flat().map((each) => PYTHON_TYPES[String(each)] ?? "str");
  return names.join(" | ");
}

export function pythonParameter(name: string): string {
  return TAKEN_IN_PYTHON.includes(name) ? `${name}_` : name;
}

export function pythonFunction(name: string): string {
  return TAKEN_FOR_FUNCTIONS.includes(name) ? `${name}_` : pythonParameter(name);
}

/** Python wants the parameters without a default first. */
export const requiredFirst = (args: Field[]): Field[] =>
  args.toSorted((a, b) => Number(b.required) - Number(a.required));

/** The call of `object()` that follows `inputSchema: `. */
export function typescriptSchema(args: Field[]): string {
  const properties = Object.fromEntries(args.map(({ name, schema }) => [name, schema]));
  const required = args.filter((field) => field.required).map(({ name }) => name);
  const at = (indent: string, value: unknown, before = indent): string =>
    literal(value, typescriptSyntax, { indent, before, after: "," });
  const start = "  inputSchema: object(";

  if (required.length === 0) return `object(${at("  ", properties, `${start})`)})`;
  const oneLine = `object(${at("", properties)}, ${at("", required)})`;
  const position = { indent: "  ", before: "  inputSchema: ", after: "," };
  if (!oneLine.includes("\n") && fits(oneLine, position)) return oneLine;
  // As if nothing fitted, which spreads the properties over lines.
  const spread = at("    ", properties, " ".repeat(100));
  return `object(\n    ${spread},\n    ${at("    ", required)},\n  )`;
}

/** A tool's parameter, with the rest of its schema in `Annotated`. */
export function annotatedParameter({ name, required, schema }: Field): string {
  const { type: _, enum: values, ...keywords } = schema;
  const start = `${pythonParameter(name)}: Annotated[`;
  const optional = required ? "" : " | None";
  const end = required ? "]" : "] = None";
  const indent = " ".repeat(8);
  const at = (value: unknown, before = "", after = ""): string =>
    literal(value, pythonSyntax, { indent, before: indent + before, after: `${after},` });

  const type = values ? `Literal${at(values, "Literal", optional)}` : pythonTypeOf(schema);
  const oneLine = `${start}${type}${optional}, ${at(keywords)}${end}`;
  const position = { indent: "    ", before: "    ", after: "," };
  if (!oneLine.includes("\n") && fits(oneLine, position)) return oneLine;
  const union = type.includes("\n") && optional ? `${type}\n${indent}| None` : type + optional;
  return `${start}\n${indent}${union},\n${indent}${at(keywords)},\n    ${end}`;
}
