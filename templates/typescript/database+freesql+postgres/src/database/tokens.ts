// Splits SQL into tokens by PostgreSQL's rules for quotes and comments.

const COMMENT = /--[^\r\n]*|\/\*/;
const QUOTED = /[Ee]'(?:[^'\\]|\\.|'')*'?|'[^']*'?|"[^"]*"?/;
const DOLLAR_QUOTED = /(?<tag>\$(?!\d)[\w\P{ASCII}]*\$).*?(?:\k<tag>|$)/u;
const WORD_OR_SIGN = /[\w$\P{ASCII}]+|[^ \t\r\n\f]/u;
const TOKEN = [COMMENT, QUOTED, DOLLAR_QUOTED, WORD_OR_SIGN].map(({ source }) => source).join("|");

/** Block comments nest. */
function endOfComment(sql: string, start: number): number {
  let depth = 0;
  for (const mark of sql.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) {
      return start + mark.index + 2;
    }
  }
  return sql.length;
}

/** In upper case, and without the comments. */
export function tokensOf(sql: string): string[] {
  const scanner = new RegExp(TOKEN, "gsu");
  const tokens: string[] = [];
  for (let match = scanner.exec(sql); match; match = scanner.exec(sql)) {
    const [token] = match;
    if (token === "/*") {
      scanner.lastIndex = endOfComment(sql, match.index);
    } else if (!token.startsWith("--")) {
      tokens.push(token.toUpperCase());
    }
  }
  return tokens;
}

/** The index at which the first statement ends, or -1. */
export function endOfStatement(tokens: string[]): number {
  return tokens.indexOf(";");
}

/** How many values the statement wants. */
export function countPlaceholders(tokens: string[]): number {
  const placeholders = tokens.filter((token) => /^\$\d{1,9}$/.test(token));
  return Math.max(0, ...placeholders.map((token) => Number(token.slice(1))));
}
