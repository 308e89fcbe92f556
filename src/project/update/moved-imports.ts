// The helpers that word a question had modules of their own in 0.2.0, and are now in the mcp index.

const TYPESCRIPT = /^import \{([^}]+)\} from (["'])([./]*mcp\/)(?:details|ask-first)\.ts\2;?\r?\n/m;
const PYTHON = /^from ([\w.]*mcp)\.(?:details|ask_first) import (\w+)\r?\n/m;

/** The order that the linters want. Ruff puts classes and constants before a name in snake case. */
const isAfter = (each: string, name: string): boolean =>
  (name.includes("_") ? each : each.toLowerCase()) > name.toLowerCase();

function withName(names: string, name: string): string {
  const later = [...names.matchAll(/(?:type )?(\w+)/g)].find(([, each = ""]) =>
    isAfter(each, name),
  );
  const separator = `,${/\r?\n[ \t]+/.exec(names)?.[0] ?? " "}`;
  if (later) return names.slice(0, later.index) + name + separator + names.slice(later.index);
  return names.replace(/\w(?=\W*$)/, `$&${separator}${name}`);
}

const escaped = (text: string): string => text.replaceAll(".", "\\.");

/** Moves `name` from `line` into the import that `index` finds, or else replaces the line. */
function merged(text: string, line: string, name: string, index: RegExp, alone: string): string {
  if (!index.test(text)) return text.replace(line, alone);
  return text.replace(line, "").replace(index, (names) => withName(names, name));
}

function inTypescript(text: string): string {
  const [line, name = "", , folder = ""] = TYPESCRIPT.exec(text) ?? [];
  if (!line) return text;
  const index = new RegExp(
    `(?<=^import \\{)[^}]+(?=\\} from ["']${escaped(folder)}index\\.ts)`,
    "m",
  );
  const alone = line.replace(/(details|ask-first)\.ts/, "index.ts");
  return inTypescript(merged(text, line, name.trim(), index, alone));
}

function inPython(text: string): string {
  const [line, module = "", name = ""] = PYTHON.exec(text) ?? [];
  if (!line) return text;
  const start = `^from ${escaped(module)} import `;
  const index = new RegExp(`(?<=${start}\\()[^)#]+(?=\\))|(?<=${start})[\\w, ]+$`, "m");
  const alone = line.replace(/\.(details|ask_first) /, " ");
  return inPython(merged(text, line, name, index, alone));
}

export function withImportsFromIndex(file: string, text: string): string {
  return file.endsWith(".py") ? inPython(text) : inTypescript(text);
}
