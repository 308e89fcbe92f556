// The operations of one path of a document.
import { UsageError } from "../../../system/errors.ts";
import { type Fields, isFields } from "./json.ts";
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

export function operationsIn(key: string, node: unknown, resolver: Resolver): Found[] {
  if (node !== null && !isFields(node)) {
    throw new UsageError(`the path ${JSON.stringify(key)} must hold methods, such as get.`);
  }
  const item = resolver.resolve(node);
  return Object.keys(item)
    .filter((method) => METHOD_KEY.test(method))
    .map((method) => {
      const operation = resolver.resolve(item[method]);
      const isList = [item, operation].every(({ parameters }) => Array.isArray(parameters ?? []));
      if (!isFields(item[method]) || !isList) {
        throw new UsageError(
          `${method} of ${JSON.stringify(key)} must be an operation, with any parameters in a list.`,
        );
      }
      return { method: method.toUpperCase(), key, item, operation };
    });
}
