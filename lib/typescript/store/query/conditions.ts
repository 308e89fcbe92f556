// Turns a query's `where` into SQL, and refuses what a field's type does not allow.
import { checkArguments } from "../../mcp/arguments.ts";
import { Refusal, type Schema } from "../../mcp/index.ts";
import { isObject } from "../../mcp/schema.ts";
import type { Dialect, Fragment } from "../engine.ts";
import type { Entity } from "../types.ts";
import { toStored } from "../values.ts";
import { fragment, joinFragments, keyOf, storedIn } from "./columns.ts";
import { type Field, fieldsOf, findNamed, type Kind } from "./fields.ts";

/** One condition on one field, such as `due`, `lt` and a date. */
export interface Criterion {
  field: Field;
  operator: string;
  operand: unknown;
}

const MAX_IN_VALUES = 100;

const COMPARISONS: Record<string, string> = { eq: "=", lt: "<", lte: "<=", gt: ">", gte: ">=" };

/** A field's own bounds do not apply: "below 1000" is a fair question where 100 is the most. */
const VALUE_SCHEMAS: Record<Kind, Schema> = {
  text: { type: "string" },
  enum: { type: "string" },
  boolean: { type: "boolean" },
  id: { type: "integer" },
  integer: { type: "integer" },
  number: { type: "number" },
  decimal: { type: ["string", "number"], maxLength: 30 },
  date: { type: "string", format: "date" },
  datetime: { type: "string", format: "date-time" },
};

const DATE = /^\d{4}-\d\d-\d\d$/;
const DAY_START = "T00:00:00Z";
const DAY_END = "T23:59:60.999999999999999999Z";

/** A date that bounds a datetime stands for that whole day, in UTC. */
const DAY_EDGES: Record<string, string> = {
  lt: DAY_START,
  gte: DAY_START,
  lte: DAY_END,
  gt: DAY_END,
};

function operatorsOf({ kind, isList }: Field): string[] {
  if (isList) {
    return ["has", "empty"];
  }
  const bounds = kind === "boolean" ? [] : ["lt", "lte", "gt", "gte"];
  return ["eq", "ne", "in", ...bounds, "empty"];
}

function operandSchema({ kind, choices }: Field, operator: string): Schema {
  if (operator === "empty") {
    return { type: "boolean" };
  }
  const value = { ...VALUE_SCHEMAS[kind], enum: choices };
  return operator === "in" ? { type: "array", items: value, maxItems: MAX_IN_VALUES } : value;
}

function checkOperand(field: Field, operator: string, given: unknown): unknown {
  const path = `where.${field.name}.${operator}`;
  if (given === null) {
    throw new Refusal(`${path} cannot be null. To find records with no value, use "empty": true.`);
  }
  const dayEdge = field.kind === "datetime" && DAY_EDGES[operator];
  const operand = dayEdge && DATE.test(String(given)) ? `${given}${dayEdge}` : given;
  const { value, problems } = checkArguments(operandSchema(field, operator), operand, path);
  if (problems.length > 0) {
    throw new Refusal(`Invalid arguments: ${problems.join("; ")}`);
  }
  return value;
}

function operandToStored(entity: Entity, name: string, operand: unknown): unknown {
  const convert = (value: unknown): unknown => toStored(entity, name, value);
  return Array.isArray(operand) ? operand.map(convert) : convert(operand);
}

/** A value in the form of its field's key. */
function keyOfValue(dialect: Dialect, field: Field, value: unknown): Fragment {
  switch (field.kind) {
    case "datetime": {
      const given = "(SELECT CAST(? AS text) AS value) given";
      return fragment(`(SELECT ${dialect.instantKey("given.value")} FROM ${given})`, value);
    }
    case "enum":
      return fragment("CAST(? AS bigint)", field.choices?.indexOf(value));
    case "boolean":
      return fragment("CAST(? AS bigint)", Number(value));
    default:
      return fragment(`CAST(? AS ${keyOf(dialect, field).type})`, value);
  }
}

function compare(dialect: Dialect, field: Field, comparison: string, value: unknown): Fragment {
  return joinFragments(
    [keyOf(dialect, field), keyOfValue(dialect, field, value)],
    ` ${comparison} `,
  );
}

function isAmong(dialect: Dialect, field: Field, values: unknown[]): Fragment {
  if (values.length === 0) {
    return fragment("1 = 0");
  }
  const key = keyOf(dialect, field);
  const keys = values.map((value) => keyOfValue(dialect, field, value));
  const list = joinFragments(keys, ", ");
  return fragment(`${key.text} IN (${list.text})`, ...key.values, ...list.values);
}

export function sqlOf(dialect: Dialect, { field, operator, operand }: Criterion): Fragment {
  const stored = storedIn(dialect, field);
  switch (operator) {
    case "empty": {
      const isEmpty = field.isList ? dialect.listIsEmpty(stored) : `${stored} IS NULL`;
      return fragment(operand ? isEmpty : `NOT (${isEmpty})`);
    }
    case "has":
      return fragment(dialect.listHas(stored), operand);
    case "in":
      return isAmong(dialect, field, operand as unknown[]);
    case "ne": {
      // SQL would leave out the records that have no value.
      const { text, values } = compare(dialect, field, "<>", operand);
      return fragment(`(${text} OR ${stored} IS NULL)`, ...values);
    }
    default:
      return compare(dialect, field, String(COMPARISONS[operator]), operand);
  }
}

/** Checks `where`, and gives its conditions in the same order however it is written. */
export function parseWhere(entity: Entity, where: Record<string, unknown>): Criterion[] {
  const fields = fieldsOf(entity);
  const criteria: Criterion[] = [];
  for (const name of Object.keys(where).sort()) {
    const field = findNamed(fields, name, "where");
    const given = where[name];
    const operators = operatorsOf(field);
    if (!isObject(given) || Object.keys(given).some((each) => !operators.includes(each))) {
      throw new Refusal(`where.${name} must be an object with any of: ${operators.join(", ")}.`);
    }

    for (const operator of operators.filter((each) => given[each] !== undefined)) {
      const operand = checkOperand(field, operator, given[operator]);
      const stored = operator === "empty" ? operand : operandToStored(entity, name, operand);
      criteria.push({ field, operator, operand: stored });
    }
  }
  return criteria;
}
