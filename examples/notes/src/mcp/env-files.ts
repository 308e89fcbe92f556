// Fills in the environment from .env, then from .mcp-server.local.json, in the project's folder.
import { Refusal } from "./index.ts";

// An import of node:fs would load its streams and promises too, which slows the start.
const { existsSync, readFileSync } = process.getBuiltinModule("node:fs");

const LOCAL_FILE = ".mcp-server.local.json";

const BLANK_OR_COMMENT = /[ \t]*(#.*)?(\n|$)/y;
const NAME = /[ \t]*(?:export[ \t]+)?([A-Za-z_][\w.-]*)[ \t]*=/y;
const DOUBLE_QUOTED = /[ \t]*"((?:[^"\\]|\\.)*)"/sy;
const SINGLE_QUOTED = /[ \t]*'([^']*)'/y;
const UNQUOTED = /(?![ \t]*["'])(.*?)(?=[ \t]#|\n|$)/y;

export function loadEnvFiles(): void {
  for (const variables of [parseDotenv(readProjectFile(".env")), readLocalVariables()]) {
    for (const [name, value] of variables) {
      // An empty variable counts as unset: that is how hosts and compose files pass one on.
      if (value && !process.env[name]) {
        process.env[name] = value;
      }
    }
  }
}

function readProjectFile(name: string): string {
  const file = new URL(`../../${name}`, import.meta.url);
  if (!existsSync(file)) {
    return "";
  }
  try {
    const bytes = readFileSync(file);
    return new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    // Some people keep a Python virtual environment under the name .env.
    if (code === "EISDIR") {
      return "";
    }
    throw new Refusal(`${name} cannot be read as UTF-8 text: ${message}`);
  }
}

/** Windows PowerShell's `>` writes UTF-16, and says so with a byte order mark. */
function encodingOf(bytes: Buffer): string {
  const mark = bytes.toString("hex", 0, 2);
  return { fffe: "utf-16le", feff: "utf-16be" }[mark] ?? "utf-8";
}

function readLocalVariables(): Map<string, string> {
  const text = readProjectFile(LOCAL_FILE);
  try {
    return new Map(Object.entries<string>(JSON.parse(text || "{}").env ?? {}));
  } catch {
    // The parser's own message would quote the file, which may hold a password.
    throw new Refusal(`${LOCAL_FILE} is not a JSON object.`);
  }
}

/** Node's own parser reads quotes, comments and a BOM differently from one version to the next. */
function parseDotenv(source: string): Map<string, string> {
  const text = source.replace(/\r\n?/g, "\n");
  const variables = new Map<string, string>();
  let position = 0;

  /** Moves past the pattern if it comes next, and gives its first group. */
  function take(pattern: RegExp): string | undefined {
    pattern.lastIndex = position;
    const match = pattern.exec(text);
    if (!match) {
      return undefined;
    }
    position = pattern.lastIndex;
    return match[1] ?? "";
  }

  function takeValue(): string | undefined {
    const escaped = take(DOUBLE_QUOTED);
    if (escaped !== undefined) {
      return escaped.replace(/\\([n"\\])/g, (_, letter) => (letter === "n" ? "\n" : letter));
    }
    return take(SINGLE_QUOTED) ?? take(UNQUOTED)?.trim();
  }

  while (position < text.length) {
    const start = position;
    if (take(BLANK_OR_COMMENT) !== undefined) {
      continue;
    }
    const name = take(NAME);
    const value = takeValue();
    if (name === undefined || value === undefined || take(BLANK_OR_COMMENT) === undefined) {
      const line = text.slice(0, start).split("\n").length;
      throw new Refusal(`.env, line ${line}: expected NAME=value, with any quotes closed.`);
    }
    variables.set(name, value);
  }
  return variables;
}
