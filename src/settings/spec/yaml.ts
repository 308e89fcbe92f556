import { isMap, isNode, isScalar, parseDocument, visit, type Document as YamlDocument } from "yaml";
import { UsageError } from "../../system/errors.ts";
import type { Document, Path } from "./problems.ts";
import { lineAt, placeIn, withinDepth } from "./text-file.ts";

/** `adjust` may change the parsed nodes before they become plain values. */
export function parseYaml(
  file: string,
  source: string,
  maxAliasCount = 100,
  adjust?: (nodes: YamlDocument) => void,
): Document {
  const text = source.replace(/\r\n?/g, "\n");
  const refuse = (offset: number | undefined, message: string): never => {
    throw new UsageError(`${placeIn(file, text, offset ?? 0)}: ${message}`);
  };
  // The library's own check for repeated keys is quadratic, which a large file would feel.
  const options = {
    merge: true,
    prettyErrors: false,
    uniqueKeys: false,
    logLevel: "error",
  } as const;
  const document = withinDepth(file, () => parseDocument(text, options));
  const [error] = document.errors;
  if (error) {
    const hint = "Indent with spaces, and put text that holds : # or brackets in quotes.";
    const cause =
      error.code === "MULTIPLE_DOCS"
        ? "keep one document in the file."
        : `${error.message}. ${hint}`;
    refuse(error.pos[0], `this is not valid YAML: ${cause}${lineAt(text, error.pos[0])}`);
  }
  adjust?.(document);
  visit(document, {
    Map(_, map) {
      const seen = new Set<unknown>();
      for (const key of map.items.map((pair) => pair.key).filter(isScalar)) {
        if (seen.has(key.value))
          refuse(key.range?.[0], `"${key}" appears twice; remove or rename one.`);
        seen.add(key.value);
      }
    },
  });

  function offsetOf(path: Path): number {
    if (path.length === 0) return document.contents?.range[0] ?? 0;
    const parent = document.getIn(path.slice(0, -1), true);
    const node = isMap(parent)
      ? parent.items.find(({ key }) => String(key) === path.at(-1))?.key
      : document.getIn(path, true);
    return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(path.slice(0, -1));
  }

  try {
    return {
      value: document.toJS({ maxAliasCount }),
      place: (path) => placeIn(file, text, offsetOf(path)),
    };
  } catch (error) {
    return refuse(
      0,
      `${(error as Error).message}. Write the values out, or quote text that starts with *.`,
    );
  }
}
