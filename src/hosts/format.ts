// Entries as text. Written out here because the TOML and YAML libraries are slow to load,
// and a JSON string is a valid string in all three syntaxes.
import type { Entry, Syntax, Value } from "./table.ts";

/** JSON leaves these characters bare; TOML and YAML refuse them or take them for line breaks. */
const unprintable = /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g;

export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

function quoted(text: string): string {
  return JSON.stringify(text).replace(unprintable, unicodeEscape);
}

function keyText(key: string, syntax: "toml" | "yaml"): string {
  const isYamlLiteral =
    syntax === "yaml" && /^(\d|(y|n|yes|no|on|off|true|false|null)$)/i.test(key);
  return /^\w[\w-]*$/.test(key) && !isYamlLiteral ? key : quoted(key);
}

function pairs(entry: Entry, syntax: "toml" | "yaml"): string[] {
  return Object.entries(entry).map(
    ([key, value]) =>
      `${keyText(key, syntax)}${syntax === "toml" ? " =" : ":"} ${inline(value, syntax)}`,
  );
}

/** A value on one line. */
export function inline(value: Value, syntax: "toml" | "yaml"): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, syntax)).join(", ")}]`;
  return Object.keys(value).length > 0 ? `{ ${pairs(value, syntax).join(", ")} }` : "{}";
}

/** The lines of a YAML block mapping. */
export function yamlLines(entry: Entry, indent = "", unit = "  "): string[] {
  return Object.entries(entry).flatMap(([key, value]) => {
    const label = `${indent}${keyText(key, "yaml")}:`;
    return typeof value === "object" && !Array.isArray(value) && Object.keys(value).length > 0
      ? [label, ...yamlLines(value, indent + unit, unit)]
      : `${label} ${inline(value, "yaml")}`;
  });
}

/** A whole file that holds only this entry, without a final line break. */
export function formatEntry(syntax: Syntax, key: string, name: string, entry: Entry): string {
  switch (syntax) {
    case "json":
      return JSON.stringify({ [key]: { [name]: entry } }, null, 2);
    case "toml":
      return [`[${key}.${keyText(name, syntax)}]`, ...pairs(entry, syntax)].join("\n");
    case "yaml":
      return yamlLines({ [key]: { [name]: entry } }).join("\n");
  }
}
