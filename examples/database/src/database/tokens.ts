// Splits SQL into tokens by SQLite's rules for quotes and comments.
import { Refusal } from "../mcp/index.ts";

const COMMENT = /--[^\n]*|\/\*.*?(?:\*\/|$)/;
const QUOTED = /'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?/;
const PLACEHOLDER = /\?\d{0,9}/;
const WORD_OR_SIGN = /[\w$\P{ASCII}]+|[^ \t\r\n\f]/u;
const TOKEN = new RegExp(
  [COMMENT, QUOTED, PLACEHOLDER, WORD_OR_SIGN].map(({ source }) => source).join("|"),
  "gsu",
);

/** In upper case, and without the comments. */
export function tokensOf(sql: string): string[] {
  const tokens = sql.match(TOKEN) ?? [];
  return tokens.filter((token) => !/^(--|\/\*)/.test(token)).map((token) => token.toUpperCase());
}

/** The index at which the first statement ends, or -1. Semicolons in a trigger's body do not count. */
export function endOfStatement(tokens: string[]): number {
  if (tokens[0] === "CREATE" && tokens[1] === "TRIGGER") {
    return tokens.findIndex((_, index) => tokens[index - 2] === ";" && tokens[index - 1] === "END");
  }
  return tokens.indexOf(";");
}

/** How many values the statement wants. SQLite would take a missing one for NULL. */
export function countPlaceholders(tokens: string[]): number {
  let count = 0;
  for (const token of tokens) {
    if (/^[:@$#]/.test(token)) {
      throw new Refusal("Write each placeholder as ?, with no name.");
    }
    if (token === "?") {
      count++;
    } else if (token.startsWith("?")) {
      count = Math.max(count, Number(token.slice(1)));
    }
  }
  return count;
}
