import { noCase } from "change-case";
import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { UsageError } from "../../system/errors.ts";
import type { Document, Path } from "./problems.ts";
import { lineAt, placeIn, withinDepth } from "./text-file.ts";

function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = child.type === "property" ? child.children?.[0] : undefined;
    if (key && seen.has(key.value)) return key;
    seen.add(key?.value);
    const inner = repeatedKey(child);
    if (inner) return inner;
  }
}

/** Comments and trailing commas are accepted, since editors let people write them. */
export function parseJson(file: string, text: string): Document {
  return withinDepth(file, () => {
    const errors: ParseError[] = [];
    const root = parseTree(text, errors, { allowTrailingComma: true });
    const [error] = errors;
    if (error || !root) {
      const cause = error ? noCase(printParseErrorCode(error.error)) : "it is empty";
      throw new UsageError(
        `${placeIn(file, text, error?.offset ?? 0)}: this is not JSON: ${cause}.${lineAt(text, error?.offset ?? 0)}`,
      );
    }
    const repeated = repeatedKey(root);
    if (repeated) {
      const place = placeIn(file, text, repeated.offset);
      throw new UsageError(`${place}: "${repeated.value}" appears twice; remove or rename one.`);
    }
    const offsetOf = (path: Path): number => {
      const node = findNodeAtLocation(root, [...path] as JSONPath);
      if (!node) return offsetOf(path.slice(0, -1));
      return node.parent?.type === "property" ? node.parent.offset : node.offset;
    };
    return {
      value: structuredClone(getNodeValue(root)),
      place: (path) => placeIn(file, text, offsetOf(path)),
    };
  });
}
