// What templates may call. A user's text reaches a file only through `literal`, `sentence` or `markdown`.
import { camelCase, constantCase, pascalCase } from "change-case";
import type { WorkflowArgument } from "../../settings/spec/domain.ts";
import {
  doubleQuotedText,
  expandedLiteral,
  fits,
  joined,
  literal,
  multilineText,
  type Position,
  pythonSyntax,
  type Syntax,
  templateText,
  typescriptSyntax,
} from "./literals.ts";
import { versions } from "./versions.ts";

type Helpers = Record<string, Handlebars.HelperDelegate>;
export type Partials = Record<string, Handlebars.TemplateDelegate>;
type Parts = (string | WorkflowArgument)[];

const syntaxes: Record<string, Syntax> = {
  ts: typescriptSyntax,
  js: typescriptSyntax,
  py: pythonSyntax,
};

/** An import as Biome or ruff has it: on one line if that fits, or else a name on each. */
function laidOut(statement: string): string {
  const isShort = (line: string): boolean => fits(line, { indent: "", before: "", after: "" });
  const namesIn = (list = ""): string[] => list.match(/[^\s,][^,]*[^\s,]/g) ?? [];
  const lines = (names: string[], { indent }: Syntax): string =>
    names.map((name) => `${indent}${name},\n`).join("");

  const [, start, pythonList] = /^(from \S+ import) ([^(].*)\n$/.exec(statement) ?? [];
  if (start && !isShort(statement.trimEnd())) {
    return `${start} (\n${lines(namesIn(pythonList), pythonSyntax)})\n`;
  }
  const [, list, path] = /^import \{(.+,.+)\} from (".+");\n$/s.exec(statement) ?? [];
  if (!list) return statement;
  const line = `import { ${namesIn(list).join(", ")} } from ${path};`;
  return isShort(line)
    ? `${line}\n`
    : `import {\n${lines(namesIn(list), typescriptSyntax)}} from ${path};\n`;
}

const plainHelpers: Helpers = {
  eq: (left: unknown, right: unknown) => left === right,
  not: (value: unknown) => !value,
  and: (...values: unknown[]) => values.slice(0, -1).every(Boolean),
  or: (...values: unknown[]) => values.slice(0, -1).some(Boolean),
  concat: (...values: unknown[]) => values.slice(0, -1).join(""),
  /** Text on one line, for a comment. */
  oneLine: (text: string) => text.replace(/[\s\p{Cc}]+/gu, " ").trim(),
  trim: (text: string) => text.trim(),
  camel: (name: string) => camelCase(name),
  pascal: (name: string) => pascalCase(name),
  constant: (name: string) => constantCase(name),
  version(name: string) {
    if (!versions[name]) throw new Error(`${name} is not in the table of versions`);
    return versions[name];
  },
  ignorePattern: (path: string) => path.replace(/[\\*?[]/g, "\\$&").replace(/[\r\n]/g, "?"),
  /** Imports in the order of their paths, one of which comes from the name of a source. */
  imports(this: unknown, options: Handlebars.HelperOptions) {
    const pathOf = (text: string): string => /from "?([^"\s]+)/.exec(text)?.[1] ?? "";
    const statements = options.fn(this).match(/^\w.*\n([ })].*\n)*/gm) ?? [];
    return statements
      .sort((a, b) => (pathOf(a) < pathOf(b) ? -1 : 1))
      .map(laidOut)
      .join("");
  },
  /** Text on one line, in a paragraph or a table cell. */
  markdown: (text: string) =>
    text
      .replace(/[\s\p{Cc}]+/gu, " ")
      .trim()
      .replace(/[\\`*[\]<>|&~$]|(?<![a-z\d])_|_(?![a-z\d])|^[#+=-]|(?<=^\d+)[.)]/gi, "\\$&"),
};

/** A prompt's text with its arguments filled in: from `args`, or in Python from its parameters. */
function sentence(parts: Parts, extension: string): string {
  const inside = parts.map((part) => {
    if (extension === "py") {
      if (typeof part === "string") return doubleQuotedText(part).replace(/[{}]/g, "$&$&");
      return `{${part.name}}`;
    }
    if (typeof part === "string") return templateText(part);
    return `\${args.${part.name}${part.required ? "" : ' ?? ""'}}`;
  });
  return extension === "py" ? `f"${inside.join("")}"` : `\`${inside.join("")}\``;
}

/**
 * Runs a template with the helpers for its file's language. A literal's layout depends on the line
 * around it, so helpers leave a mark, which is filled in once the lines are known.
 */
export function runTemplate(
  template: Handlebars.TemplateDelegate,
  scope: object,
  file: string,
  partials: Partials,
): string {
  const extension = file.slice(file.lastIndexOf(".") + 1);
  const syntax = syntaxes[extension];
  const marks: ((position: Position) => string)[] = [];
  const mark = (fill: (typeof marks)[number]): string => `\0${marks.push(fill) - 1}\0`;

  function literalHelper(value: unknown): string {
    if (value === undefined) throw new Error(`${file} makes a literal of a missing value`);
    if (syntax) return mark((position) => literal(value, syntax, position));
    // TOML and YAML read these escapes as Python does; JSON knows no \U.
    const isText = typeof value === "string" && extension !== "json";
    return isText ? `"${doubleQuotedText(value)}"` : JSON.stringify(value);
  }

  const helpers: Helpers = {
    ...plainHelpers,
    literal: literalHelper,
    /** An object with a line for each key, even if it would fit on one. */
    expanded: (value: object) =>
      mark((position) => (syntax ? expandedLiteral(value, syntax, position) : "")),
    multiline: (text: string) => multilineText(text, extension),
    sentence: (parts: Parts) =>
      parts.every((part) => typeof part === "string")
        ? literalHelper(parts.join(""))
        : sentence(parts, extension),
    /** Parameters or arguments, separated by `;;`. They go on lines of their own if the line is too long. */
    fit(this: unknown, options: Handlebars.HelperOptions) {
      const items = options.fn(this).split(";; ");
      return mark((position) => {
        if (fits(items.join(", "), position)) return items.join(", ");
        const lines = items.map((item) => `${position.indent}${syntax?.indent}${item},\n`);
        return `\n${lines.join("")}${position.indent}`;
      });
    },
  };

  return template(scope, { helpers, partials }).replace(/^.*\0.*$/gm, (line) => {
    const [first = "", ...rest] = line.split("\0");
    const indent = /^ */.exec(first)?.[0] ?? "";
    let text = first;
    for (let index = 0; index < rest.length; index += 2) {
      const after = rest[index + 1] ?? "";
      const before = text.slice(text.lastIndexOf("\n") + 1);
      text = joined(text, marks[Number(rest[index])]?.({ indent, before, after }) ?? "") + after;
    }
    return text;
  });
}
