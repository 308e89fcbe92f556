// Reading what a person typed as the value that a schema wants.

import { UsageError } from "../../system/errors.ts";
import { parseJson } from "../../system/json.ts";
import { hasType } from "../client/json.ts";
import type { Schema } from "../client/protocol.ts";
import { alternativesOf, listedValues } from "../client/schema.ts";

const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

const typeNames: Record<string, string> = {
  integer: "a whole number",
  number: "a number",
  boolean: "true or false",
  array: "a list",
  object: "a JSON object",
  null: "null",
};

/** The JSON types that a schema allows. None means any. */
export function typesOf(schema: unknown, root: Schema): string[] {
  const types = alternativesOf(schema, root).flatMap(
    (each) => each.type ?? listedValues(each)?.map(typeOf) ?? [],
  );
  return [...new Set(types)];
}

function typeOf(value: unknown): string {
  return ["null", "array"].find((type) => hasType(value, type)) ?? typeof value;
}

/** `texts` holds more than one if the name was repeated, which only a list allows. */
export function readValue(name: string, texts: string[], schema: unknown, root: Schema): unknown {
  const types = typesOf(schema, root);
  const [text = ""] = texts;
  if (texts.length > 1) {
    if (!types.includes("array")) {
      throw new UsageError(`${name} is given ${texts.length} times, but takes one value.`);
    }
    return readItems(name, texts, schema, root);
  }

  const listed = alternativesOf(schema, root).flatMap((each) => listedValues(each) ?? []);
  const choice = listed.find((value) => String(value) === text);
  if (choice !== undefined) {
    return choice;
  }
  if (types.includes("string")) {
    return text;
  }
  if (types.length === 0) {
    const value = parseJson(text);
    return value === undefined || isInexact(value) ? text : value;
  }

  const value = readLiteral(text.trim());
  if (types.some((type) => hasType(value, type))) {
    if (isInexact(value)) {
      throw new UsageError(`${name} is too large to be sent exactly. The most is 2^53 - 1.`);
    }
    return value;
  }
  if (types.includes("array")) {
    return readItems(name, splitList(name, text.trim()), schema, root);
  }
  throw new UsageError(`${name} takes ${types.map((type) => typeNames[type]).join(" or ")}.`);
}

function isInexact(value: unknown): boolean {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
}

/** JSON, and the other ways in which people write numbers and truth. */
function readLiteral(text: string): unknown {
  if (DECIMAL.test(text)) {
    return Number(text);
  }
  if (/^(true|yes|y)$/i.test(text)) {
    return true;
  }
  return /^(false|no|n)$/i.test(text) ? false : parseJson(text);
}

function splitList(name: string, text: string): string[] {
  if (text.startsWith("[")) {
    throw new UsageError(
      `${name} starts like a JSON array, but is not one. Your shell may have dropped its quotes; ${name}=a,b needs none.`,
    );
  }
  if (text.startsWith("{")) {
    return [text];
  }
  return text
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function readItems(name: string, texts: string[], schema: unknown, root: Schema): unknown[] {
  const list = alternativesOf(schema, root).find((each) => each.items ?? each.prefixItems);
  return texts.map((text, index) =>
    readValue(`Each item of ${name}`, [text], list?.prefixItems?.[index] ?? list?.items, root),
  );
}
