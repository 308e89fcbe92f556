// The operations of one path of a document.

import { UsageError } from "../../../system/errors.ts";
import { isObject } from "../../../system/json.ts";
import { type Fields, fieldsOf } from "./json.ts";
import type { Resolver } from "./references.ts";

const METHOD_KEY = /^(get|head|post|put|patch|delete|options|trace|query)$/i;

/** An operation where it stands in the document. */
export interface Found {
  method: string;
  /** The key under `paths`. */
  key: string;
  item: Fields;
  operation: Fields;
}

/** OpenAPI 3.2 keeps methods such as COPY under a key of their own. */
function methodsOf(item: Fields): [method: string, node: unknown][] {
  const usual = Object.entries(item).filter(([method]) => METHOD_KEY.test(method));
  return [...usual, ...Object.entries(fieldsOf(item.additionalOperations))];
}

/** A path whose reference is broken has one operation, of the method `*`, which is then skipped. */
export function operationsIn(key: string, node: unknown, resolver: Resolver): Found[] {
  if (node !== null && !isObject(node)) {
    throw new UsageError(`the path ${JSON.stringify(key)} must hold methods, such as get.`);
  }
  const item = resolver.resolveIfSound(node);
  if (typeof item.$ref === "string") {
    return [{ method: "*", key, item: {}, operation: item }];
  }

  return methodsOf(item).map(([method, written]) => {
    const operation = resolver.resolveIfSound(written);
    const isList = [item, operation].every(({ parameters }) => Array.isArray(parameters ?? []));
    if (!isObject(written) || !isList) {
      throw new UsageError(
        `${method} of ${JSON.stringify(key)} must be an operation, with any parameters in a list.`,
      );
    }
    return { method: method.toUpperCase(), key, item, operation };
  });
}
