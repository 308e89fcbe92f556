// Values as source code, laid out as each language's usual formatter would leave them.

const WIDTH = 100;

/** Where a literal stands: the indentation of its line, and the text before and after it. */
export interface Position {
  indent: string;
  before: string;
  after: string;
}

export interface Syntax {
  indent: string;
  scalar(value: unknown): string;
  key(name: string): string;
  /** Inside the braces of an object on one line. */
  padding: string;
  /** A string that does not fit on its line. A result that starts with a newline moves it down. */
  longString(text: string, position: Position): string;
  /** Biome fills lines with a list's numbers, and gives each row of a table its own line. */
  arrangesLists?: true;
}

/** Characters that are invisible, reorder text or end a line, and so must not stand raw in source. */
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]|(?! )\p{Zs}/gu;
const SHORT_ESCAPES: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

type Escape = (codePoint: string) => string;
const braced: Escape = (hex) => (hex.length > 4 ? `\\u{${hex}}` : `\\u${hex.padStart(4, "0")}`);
const long: Escape = (hex) => (hex.length > 4 ? `\\U${hex.padStart(8, "0")}` : braced(hex));

function escaped(text: string, special: RegExp, hidden: Escape): string {
  return text
    .replace(special, "\\$&")
    .replace(
      HIDDEN,
      (each) => SHORT_ESCAPES[each] ?? hidden((each.codePointAt(0) ?? 0).toString(16)),
    );
}

/** Formatters choose the quote that needs fewer escapes. */
function quoted(text: string, hidden: Escape): string {
  return text.split('"').length > text.split("'").length
    ? `'${escaped(text, /[\\']/g, hidden)}'`
    : `"${escaped(text, /[\\"]/g, hidden)}"`;
}

/** Text for the inside of a JavaScript template literal. */
export const templateText = (text: string): string => escaped(text, /[\\`]|\$(?=\{)/g, braced);
/** Text for the inside of a double-quoted Python or TOML string. */
export const doubleQuotedText = (text: string): string => escaped(text, /[\\"]/g, long);

/** A string that keeps its lines, and gains a line break at each end. */
export function multilineText(text: string, extension: string): string {
  if (extension !== "py") {
    return `\`\n${text.split("\n").map(templateText).join("\n")}\n\``;
  }
  const lines = text.split("\n").map((line) => escaped(line, /\\|"(?="")/g, long));
  // Linters take a space at the end of a line for a slip.
  return `"""\n${lines.map((line) => line.replace(/ $/, "\\x20")).join("\n")}\n"""`;
}

export const typescriptSyntax: Syntax = {
  indent: "  ",
  padding: " ",
  arrangesLists: true,
  scalar(value) {
    if (typeof value === "string") return quoted(value, braced);
    if (value === Number.MAX_SAFE_INTEGER) return "Number.MAX_SAFE_INTEGER";
    if (value === Number.MIN_SAFE_INTEGER) return "Number.MIN_SAFE_INTEGER";
    return JSON.stringify(value).replace("e+", "e");
  },
  key(name) {
    if (name === "__proto__") return '["__proto__"]';
    return /^[a-z_$][\w$]*$/i.test(name) ? name : quoted(name, braced);
  },
  longString: (text, { indent, before }) =>
    `${/\w{5}: $/.test(before) ? `\n${indent}  ` : ""}${quoted(text, braced)}`,
};

export const pythonSyntax: Syntax = {
  indent: "    ",
  padding: "",
  scalar(value) {
    if (typeof value === "string") return quoted(value, long);
    if (typeof value === "boolean") return value ? "True" : "False";
    if (value === null) return "None";
    // Past this size a JSON number is a float, and SQLite would refuse it as an int.
    const isHuge = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return (isHuge ? value.toExponential() : JSON.stringify(value)).replace("e+", "e");
  },
  key: (name) => quoted(name, long),
  longString(text, { indent }) {
    const room = WIDTH - indent.length - 6;
    const lines = text.match(
      new RegExp(`.{1,${room}}$|.{1,${room - 1}}\\s|.{1,${room}}`, "gsu"),
    ) ?? [""];
    return `(\n${lines.map((line) => `${indent}    ${quoted(line, long)}\n`).join("")}${indent})`;
  },
};

/** East Asian characters and emoji take two columns, and accents none. */
function widthOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const wide = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff01-\uff60]|\p{EPres}/gu;
  return [...text.replace(/\p{Mn}/gu, "").replace(wide, "  ")].length;
}

export function fits(text: string, { before, after }: Position): boolean {
  return widthOf(before + text + after) <= WIDTH;
}

/** Whether it has a list of several objects, each with several members. */
function holdsTable(value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  const isRow = (item: unknown): boolean =>
    typeof item === "object" && item !== null && Object.keys(item).length > 1;
  const isTable = Array.isArray(value) && value.length > 1 && value.every(isRow);
  return isTable || Object.values(value).some(holdsTable);
}

function filledLines(items: string[], indent: string): string[] {
  const lines: string[] = [];
  for (const item of items) {
    const longer = `${lines.at(-1)} ${item},`;
    if (lines.length > 0 && longer.length <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push(`${indent}${item},`);
  }
  return lines;
}

function members(value: object, syntax: Syntax): [string, unknown][] {
  if (Array.isArray(value)) return value.map((item) => ["", item]);
  return Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(([name, item]) => [`${syntax.key(name)}: `, item]);
}

function oneLine(value: unknown, syntax: Syntax): string {
  if (typeof value !== "object" || value === null) return syntax.scalar(value);
  const inside = members(value, syntax)
    .map(([key, item]) => key + oneLine(item, syntax))
    .join(", ");
  if (Array.isArray(value)) return `[${inside}]`;
  return inside ? `{${syntax.padding}${inside}${syntax.padding}}` : "{}";
}

/** Joins a literal to the text before it, which loses its last space if the literal moves down. */
export function joined(before: string, literal: string): string {
  return (literal.startsWith("\n") ? before.trimEnd() : before) + literal;
}

export function literal(value: unknown, syntax: Syntax, position: Position): string {
  const flat = oneLine(value, syntax);
  if (fits(flat, position) && !(syntax.arrangesLists && holdsTable(value))) return flat;
  if (typeof value === "string") return syntax.longString(value, position);
  if (typeof value !== "object" || value === null) return flat;
  return expandedLiteral(value, syntax, position);
}

export function expandedLiteral(value: object, syntax: Syntax, position: Position): string {
  const indent = position.indent + syntax.indent;
  if (
    syntax.arrangesLists &&
    Array.isArray(value) &&
    value.length > 0 &&
    value.every(Number.isFinite)
  ) {
    return `[\n${filledLines(value.map(syntax.scalar), indent).join("\n")}\n${position.indent}]`;
  }
  const lines = members(value, syntax).map(([key, item]) => {
    const before = indent + key;
    return `${joined(before, literal(item, syntax, { indent, before, after: "," }))},\n`;
  });
  const [open, close] = Array.isArray(value) ? "[]" : "{}";
  return `${open}\n${lines.join("")}${position.indent}${close}`;
}
