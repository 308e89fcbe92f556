// YAML reads an unquoted 07 as 7 and 1.10 as 1.1, even where the document means text.
import { type Document, isAlias, isMap, isScalar, isSeq, visit, type YAMLMap } from "yaml";

const VALUE_KEYS = ["enum", "const", "default"];
/** These hold text wherever they stand. */
const TEXT_KEYS = ["version", "operationId", "name", "required", "tags"];

/** The node itself, or the items of a list. */
function scalarsIn(node: unknown, document: Document) {
  const target = isAlias(node) ? node.resolve(document) : node;
  return (isSeq(target) ? target.items : [target]).filter(isScalar);
}

function restore(scalar: { value: unknown; source?: string }): void {
  const { value, source } = scalar;
  // A symbol is the merge key.
  if (source && !["string", "symbol"].includes(typeof value) && !/^(null|~)$/.test(source)) {
    scalar.value = source;
  }
}

function isTextSchema(map: YAMLMap, document: Document): boolean {
  const types = scalarsIn(map.get("type", true), document).map(({ value }) => value ?? "null");
  return types.includes("string") && types.every((type) => type === "string" || type === "null");
}

export function keepTextAsWritten(document: Document): void {
  const restoreValues = (map: YAMLMap): void => {
    for (const key of VALUE_KEYS) {
      scalarsIn(map.get(key, true), document).forEach(restore);
    }
  };

  visit(document, {
    Map(_, map) {
      if (isTextSchema(map, document)) {
        restoreValues(map);
      }
      const variables = map.has("url") ? map.get("variables") : undefined;
      for (const { value } of isMap(variables) ? variables.items : []) {
        if (isMap(value)) {
          restoreValues(value);
        }
      }

      for (const { key, value } of map.items) {
        if (isScalar(key)) {
          restore(key);
          const texts = TEXT_KEYS.includes(String(key.value)) ? scalarsIn(value, document) : [];
          texts.filter((text) => typeof text.value === "number").forEach(restore);
        }
      }
    },
  });
}
