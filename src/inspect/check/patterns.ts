// Patterns say what a reply should look like.
//
//   { key: pattern }   an object with at least these keys; one that ends in ? may be missing
//   [pattern]          an array whose items all fit; [] is an empty array
//   /text/             a string that matches
//   a Matcher          whatever it accepts
//   anything else      exactly that value
import { isObject } from "../../system/json.ts";
import { hasType, show } from "../client/json.ts";

/** Gives what is wrong with the value that was found at `path`, if anything. */
type Matcher = (value: unknown, path: string) => string | undefined;

export type Pattern =
  Matcher | RegExp | Pattern[] | { [key: string]: Pattern } | string | number | boolean | null;

function ofType(type: string): Matcher {
  return (value, path) =>
    hasType(value, type) ? undefined : differs(value, path, `of type ${type}`);
}

export const aString = ofType("string");
export const anInteger = ofType("integer");
export const aBoolean = ofType("boolean");
export const absent: Matcher = (value, path) => differs(value, path, "absent");

/** If none fits, the complaint is that of the first. */
export function anyOf(...patterns: Pattern[]): Matcher {
  return (value, path) => {
    const problems = patterns.map((pattern) => mismatch(pattern, value, path));
    return problems.every(Boolean) ? problems[0] : undefined;
  };
}

/** How a value differs from a pattern, if it does. */
export function mismatch(pattern: Pattern, value: unknown, path: string): string | undefined {
  if (typeof pattern === "function") {
    return pattern(value, path);
  }
  if (pattern instanceof RegExp) {
    const fits = typeof value === "string" && pattern.test(value);
    return fits ? undefined : differs(value, path, String(pattern));
  }
  if (Array.isArray(pattern)) {
    return arrayMismatch(pattern[0], value, path);
  }
  if (typeof pattern === "object" && pattern !== null) {
    return objectMismatch(pattern, value, path);
  }
  return value === pattern ? undefined : differs(value, path, show(pattern));
}

function arrayMismatch(
  item: Pattern | undefined,
  value: unknown,
  path: string,
): string | undefined {
  if (!Array.isArray(value)) {
    return differs(value, path, "an array");
  }
  if (item === undefined) {
    return value.length === 0 ? undefined : differs(value, path, "[]");
  }
  return value.map((each, index) => mismatch(item, each, `${path}[${index}]`)).find(Boolean);
}

function objectMismatch(
  members: Record<string, Pattern>,
  value: unknown,
  path: string,
): string | undefined {
  if (!isObject(value)) {
    return differs(value, path, "an object");
  }
  const problems = Object.entries(members).map(([key, pattern]) => {
    const name = key.replace(/\?$/, "");
    if (value[name] === undefined) {
      return key.endsWith("?") ? undefined : `${path}.${name} is missing`;
    }
    return mismatch(pattern, value[name], `${path}.${name}`);
  });
  return problems.find(Boolean);
}

function differs(value: unknown, path: string, wanted: string): string {
  return `${path} is ${show(value)}, not ${wanted}`;
}
