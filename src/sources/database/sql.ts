// Reads enough of a saved query's SQL to find its placeholders and tell what it does.
import type { Choice } from "../../settings/choices.ts";
import type { Effect } from "../../settings/spec/domain.ts";

export type Engine = Choice<"store">;

export interface Token {
  text: string;
  /** The same in upper case. */
  word: string;
  start: number;
  end: number;
}

const COMMON = [/::|->>?/, /:[\p{L}_][\p{L}\p{M}\d_]*/u, /[\p{L}\p{M}\d_$]+/u, /[^ \t\n\f\r]/];

/** SQL that was copied from a web page has these, and either engine reads them as part of a name. */
const ODD_SPACE = /^[\p{Zs}\p{Cf}]$/u;

/** A block comment is found by its start. */
const PATTERNS: Record<Engine, RegExp[]> = {
  sqlite: [/--[^\n]*|\/\*/, /'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?/, /[?@]\w*/, ...COMMON],
  postgres: [
    /--[^\r\n]*|\/\*/,
    /[Ee]'(?:[^'\\]|\\.|'')*'?|'[^']*'?|"[^"]*"?/,
    /(?<tag>\$(?!\d)[\p{L}\d_]*\$).*?(?:\k<tag>|$)/u,
    ...COMMON,
  ],
};

const QUERY_STARTS = ["SELECT", "WITH", "VALUES", "TABLE", "("];
const CHANGE_STARTS = ["INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "WITH"];

/** From the mildest on. */
const EFFECTS: Effect[] = ["read", "add", "change", "delete"];

/** Only PostgreSQL's block comments nest. */
function endOfComment(sql: string, start: number, engine: Engine): number {
  const inside = start + 2;
  let depth = 1;
  for (const mark of sql.slice(inside).matchAll(engine === "postgres" ? /\/\*|\*\//g : /\*\//g)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) {
      return inside + mark.index + 2;
    }
  }
  return sql.length;
}

/** Without the comments. */
export function tokensOf(sql: string, engine: Engine): Token[] {
  const scanner = new RegExp(PATTERNS[engine].map(({ source }) => source).join("|"), "gsu");
  const tokens: Token[] = [];
  for (let match = scanner.exec(sql); match; match = scanner.exec(sql)) {
    const [text] = match;
    if (text === "/*") {
      scanner.lastIndex = endOfComment(sql, match.index, engine);
    } else if (!text.startsWith("--")) {
      tokens.push({ text, word: text.toUpperCase(), start: match.index, end: scanner.lastIndex });
    }
  }
  return tokens;
}

/** The strongest effect that the words of a change show. Triggers and cascades are out of sight. */
function effectShown(words: string): Effect {
  if (/ DELETE FROM | THEN DELETE | REPLACE INTO | UPDATE OR REPLACE /.test(words)) {
    return "delete";
  }
  if (/(?<! FOR| KEY) UPDATE /.test(words)) {
    return "change";
  }
  return / INSERT /.test(words) ? "add" : "read";
}

/** Why the SQL cannot be a saved query with this effect, if it cannot. */
export function statementProblem(tokens: Token[], effect: Effect): string | undefined {
  const words = tokens.map(({ text, word }) => (/^['"`[$]|^e'/i.test(text) ? "''" : word));
  const [first = ""] = words;
  const space = tokens.findIndex(({ text }) => ODD_SPACE.test(text));
  if (space !== -1) {
    const place = space === 0 ? "at its start" : `after ${tokens[space - 1]?.text.slice(0, 60)}`;
    return `has a no-break or invisible space ${place}; replace it with a plain one`;
  }

  const end = words.indexOf(";");
  if (end !== -1 && words.slice(end).some((word) => word !== ";")) {
    return "holds more than one statement; give each a query of its own";
  }

  const shown = effectShown(` ${words.join(" ")} `);
  // What a WITH hides from this check, the read-only connection refuses.
  if (effect === "read" && QUERY_STARTS.includes(first)) {
    return undefined;
  }
  if (!CHANGE_STARTS.includes(first) || shown === "read") {
    return effect === "read"
      ? "must be a SELECT; for an INSERT, UPDATE or DELETE, also give the query an effect"
      : `must be an INSERT, UPDATE or DELETE, since the effect is ${effect}`;
  }
  if (EFFECTS.indexOf(shown) > EFFECTS.indexOf(effect)) {
    const why =
      shown === "delete" && !words.includes("DELETE") ? ", since REPLACE deletes rows" : "";
    return `does more than the effect ${effect} allows${why}; give the query effect: ${shown}`;
  }
  return undefined;
}
