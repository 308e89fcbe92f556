// What the templates of api/operations read: the added operations and their types, as source text.
import { camelCase } from "change-case";
import type { Settings } from "../../../settings/schema.ts";
import { PYTHON_KEYWORDS } from "../../../settings/spec/names.ts";
import { trimmedText } from "../document/text.ts";
import { apiOf } from "../kept.ts";
import { functionName } from "../python-scope.ts";
import { repliesOf } from "../replies.ts";
import { findOperation } from "../selection.ts";
import { type Declaration, declareTypes, type Type, type TypedOperation } from "./declarations.ts";

const WIDTH = 100;

/** Keywords, and what the file exports for a search. */
const TAKEN_IN_TYPESCRIPT = `arguments await break case catch class const continue debugger default
  delete do else enum escape eval export extends false finally for function if implements import in
  instanceof interface let new null package private protected public return static super switch this
  throw true try typeof undefined var void while with yield
  callSchema describeOperation operationName runOperation`.split(/\s+/);
const TAKEN_IN_PYTHON = ["describe_operation", "run_operation"];

/** A string in either language, with nothing raw in it that could hide or end a line. */
function quoted(text: string, isPython: boolean): string {
  return JSON.stringify(text).replace(/[^ -~\p{L}\p{N}]/gu, (character) => {
    const hex = (character.codePointAt(0) ?? 0).toString(16);
    if (hex.length <= 4) {
      return `\\u${hex.padStart(4, "0")}`;
    }
    return isPython ? `\\U${hex.padStart(8, "0")}` : `\\u{${hex}}`;
  });
}

/** Text for a comment on one line. */
function remarkOf(text: string | undefined, room: number): string {
  return trimmedText(text, room).replace(/\*\//g, "* /").replace(/["\\]/g, "'");
}

function inTypeScript(type: Type): string {
  switch (type.kind) {
    case "integer":
      return "number";
    case "choice":
      return type.values.map((value) => quoted(value, false)).join(" | ");
    case "list": {
      const item = inTypeScript(type.of);
      const { kind } = type.of;
      return (kind === "union" || kind === "choice") && item.includes(" | ")
        ? `(${item})[]`
        : `${item}[]`;
    }
    case "map":
      return `Record<string, ${inTypeScript(type.of)}>`;
    case "union":
      return [...new Set(type.options.map(inTypeScript))].join(" | ");
    case "named":
      return type.name;
    default:
      return type.kind;
  }
}

const PYTHON_SCALARS = {
  string: "str",
  integer: "int",
  number: "float",
  boolean: "bool",
  null: "None",
  unknown: "Any",
};

/** `isSent` lets a `list[int]` stand for a list of several types. */
function inPython(type: Type, isSent: boolean): string {
  switch (type.kind) {
    case "choice":
      return `Literal[${type.values.map((value) => quoted(value, true)).join(", ")}]`;
    case "list":
      return `${isSent && type.of.kind === "union" ? "Sequence" : "list"}[${inPython(type.of, isSent)}]`;
    case "map":
      return `dict[str, ${inPython(type.of, isSent)}]`;
    case "union":
      return [...new Set(type.options.map((option) => inPython(option, isSent)))].join(" | ");
    case "named":
      return type.name;
    default:
      return PYTHON_SCALARS[type.kind];
  }
}

function typescriptDeclaration({ name, members }: Declaration): string {
  if (members.length === 0) {
    return `export type ${name} = Record<string, never>;`;
  }
  const lines = members.flatMap(({ key, type, isRequired, description }) => {
    const remark = remarkOf(description, WIDTH - 10);
    const written = /^[a-z_$][\w$]*$/i.test(key) ? key : quoted(key, false);
    const member = `  ${written}${isRequired ? "" : "?"}: ${inTypeScript(type)};`;
    return remark ? [`  /** ${remark} */`, member] : member;
  });
  // Unlike an interface, a type is also a record of arguments, which callApi takes.
  return [`export type ${name} = {`, ...lines, "};"].join("\n");
}

/** `later` are the names that are not defined yet. */
function pythonDeclaration({ name, members, role }: Declaration, later: Set<string>): string {
  const hints = members.map(({ key, type, isRequired, description }) => {
    const bare = inPython(type, role !== "reply");
    // An argument that is None is absent.
    const takesNone = role === "arguments" && !isRequired && bare !== "Any";
    const whole = takesNone ? `${bare} | None` : bare;
    const isEarly = role === "reply" && whole.split(/\W+/).some((word) => later.has(word));
    const hint = isEarly ? `"${whole}"` : whole;
    const remark = remarkOf(description, WIDTH - 10);
    return { key, remark, hint: isRequired ? hint : `NotRequired[${hint}]` };
  });

  const isSpellable = ({ key }: { key: string }): boolean =>
    /^(?!__)[a-z_]\w*$/i.test(key) && ![...PYTHON_KEYWORDS, "None", "True", "False"].includes(key);
  if (!hints.every(isSpellable)) {
    const entries = hints.map(({ key, hint }) => `        ${quoted(key, true)}: ${hint},`);
    return [`${name} = TypedDict(`, `    "${name}",`, "    {", ...entries, "    },", ")"].join(
      "\n",
    );
  }
  const lines = hints.flatMap(({ key, hint, remark }) => [
    `    ${key}: ${hint}`,
    ...(remark ? [`    """${remark}"""`] : []),
  ]);
  return [`class ${name}(TypedDict):`, ...(lines.length > 0 ? lines : ["    pass"])].join("\n");
}

function constantNames(names: string[], isPython: boolean): string[] {
  const taken = new Set(isPython ? TAKEN_IN_PYTHON : TAKEN_IN_TYPESCRIPT);
  return names.map((name) => {
    let constant = isPython
      ? functionName(name)
      : camelCase(name, { mergeAmbiguousCharacters: true });
    while (taken.has(constant)) {
      constant += isPython ? "_operation" : "Operation";
    }
    taken.add(constant);
    return constant;
  });
}

function parametersOf({ args, body, item }: TypedOperation, isPython: boolean): string {
  if (isPython) {
    return [args, body, item].map((type) => inPython(type, false)).join(", ");
  }
  const isImplied = body.kind === "list" || item.kind === "unknown";
  return [args, body, ...(isImplied ? [] : [item])].map(inTypeScript).join(", ");
}

export function typedScope(settings: Settings) {
  const { catalog, operations: names = [] } = apiOf(settings);
  const isPython = settings.language === "python";
  const found = names.flatMap((name) => findOperation(settings, name) ?? []);
  const distinct = [...new Map(found.map((each) => [each.name, each])).values()];
  const { declarations, operations } = declareTypes(distinct, repliesOf(catalog));

  const later = new Set(declarations.map(({ name }) => name));
  const types = declarations.map((declaration) => {
    const text = isPython
      ? pythonDeclaration(declaration, later)
      : typescriptDeclaration(declaration);
    later.delete(declaration.name);
    return text;
  });

  const constants = constantNames(
    distinct.map(({ name }) => name),
    isPython,
  );
  const written = operations.map((typed, index) => ({
    name: typed.operation.name,
    identifier: constants[index] ?? "",
    remark: remarkOf(typed.operation.summary, WIDTH - 10),
    parameters: parametersOf(typed, isPython),
    endpoint: typed.operation.endpoint,
  }));

  const code = [...types, ...written.map(({ parameters }) => parameters)]
    .join("\n")
    .replace(/""".*"""/g, "");
  const isUsed = (name: string): boolean =>
    new RegExp(`[ [](${name})(\\[|[\\],]|$)`, "m").test(code);
  return {
    types,
    operations: written,
    // The linter wants two blank lines after the imports only before a class.
    startsWithCall: !types[0]?.startsWith("class "),
    usesSequence: isUsed("Sequence"),
    typing: [...["Any", "Literal", "NotRequired"].filter(isUsed), "TypedDict"].join(", "),
  };
}
