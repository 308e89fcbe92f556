// Which values a document's schema stands for, however it says so.
import { isObject } from "../../../system/json.ts";
import type { JsonType } from "./catalog.ts";
import { type Fields, listOf, textOf } from "./json.ts";

const TYPES: JsonType[] = ["string", "integer", "number", "boolean", "array", "object", "null"];

function declaresType(schema: Fields, type: JsonType): boolean {
  return Array.isArray(schema.type) ? schema.type.includes(type) : schema.type === type;
}

export function isFileSchema(schema: Fields): boolean {
  const isText = schema.type === undefined || declaresType(schema, "string");
  const isRawMedia = schema.contentMediaType !== undefined && !schema.contentEncoding;
  return schema.type === "file" || (isText && (schema.format === "binary" || isRawMedia));
}

export function isBase64({ format, contentEncoding }: Fields): boolean {
  return format === "byte" || format === "base64" || contentEncoding === "base64";
}

/** Whether its values can be integers that a double cannot hold. */
export function isInt64(schema: Fields): boolean {
  const types = typesOf(schema).filter((type) => type !== "null");
  const values = valuesOf(schema).filter((value) => value !== null);
  if (!/^(integer|number)$/.test(types.join()) || (values.length > 0 && !values.some(isRounded))) {
    return false;
  }
  const isNamed = /^u?int64$/.test(textOf(schema.format));
  return typeof schema.maximum === "number"
    ? isRounded(schema.maximum) && (isNamed || types[0] === "integer")
    : isNamed;
}

export function typeOfValue(value: unknown): JsonType {
  if (value === null) {
    return "null";
  }
  if (typeof value === "number") {
    return Number.isInteger(value) ? "integer" : "number";
  }
  return Array.isArray(value) ? "array" : (typeof value as JsonType);
}

/** Such a number lost digits when the document was parsed. */
export function isRounded(value: unknown): boolean {
  return typeof value === "number" && !(Math.abs(value) <= Number.MAX_SAFE_INTEGER);
}

export function valuesOf(schema: Fields): unknown[] {
  return schema.const === undefined ? listOf(schema.enum) : [schema.const];
}

/** None if any value will do. */
export function typesOf(schema: Fields): JsonType[] {
  const isEither = schema["x-kubernetes-int-or-string"] === true && schema.type === undefined;
  if (isEither || schema.format === "int-or-string") {
    return ["integer", "string"];
  }
  const declared = TYPES.filter((type) => declaresType(schema, type));
  if (declared.length > 0) {
    return declared;
  }
  if (schema.properties || isObject(schema.additionalProperties)) {
    return ["object"];
  }
  if (schema.items) {
    return ["array"];
  }
  return isFileSchema(schema) ? ["string"] : [...new Set(valuesOf(schema).map(typeOfValue))];
}
