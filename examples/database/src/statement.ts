// One statement a call, of an allowed kind. This adds to the engine's read-only mode, which by
// itself lets through ATTACH, VACUUM INTO and PRAGMAs that outlast the call.
import type { Args } from "./catalog.ts";
import { Refusal } from "./mcp/types.ts";

export type Param = string | number | boolean | Uint8Array | null;
export type Statement = { sql: string; params: Param[] };

/** Each pattern is tried on a statement's tokens, in upper case and followed by a space each. */
type Kinds = { allowed: RegExp[]; otherwise: string };

export const READING: Kinds = {
  allowed: [
    /^(SELECT|WITH|VALUES) /,
    /^EXPLAIN (QUERY PLAN )?(SELECT|WITH|VALUES|INSERT|REPLACE|UPDATE|DELETE) /,
    /^PRAGMA (MAIN \. )?((TABLE|INDEX)_(X?INFO|LIST)|FOREIGN_KEY_LIST) /,
  ],
  otherwise: "Only SELECT, WITH, VALUES, EXPLAIN and PRAGMAs on structure are allowed here.",
};

const TOKEN =
  /--[^\n]*|\/\*.*?(?:\*\/|$)|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?|\?\d{0,9}|[\w$\P{ASCII}]+|[^ \t\r\n\f]/gsu;

function tokensOf(sql: string): string[] {
  const tokens = sql.match(TOKEN) ?? [];
  return tokens.filter((token) => !/^(--|\/\*)/.test(token)).map((token) => token.toUpperCase());
}

/** SQLite would take a missing value for NULL. */
function countPlaceholders(tokens: string[]): number {
  let count = 0;
  for (const token of tokens) {
    if (/^[:@$#]/.test(token)) throw new Refusal("Write each placeholder as ?, with no name.");
    if (token === "?") count++;
    else if (token.startsWith("?")) count = Math.max(count, Number(token.slice(1)));
  }
  return count;
}

function toParam(value: NonNullable<Args<"database_query">["params"]>[number]): Param {
  if (value === null || typeof value !== "object") return value;
  const blob = Buffer.from(String(value.base64), "base64");
  if (JSON.stringify(value) === JSON.stringify({ base64: blob.toString("base64") })) return blob;
  throw new Refusal('An object in params must be a blob, such as {"base64": "AP+A"}.');
}

export function checkStatement(args: Args<"database_query">, kinds: Kinds): Statement {
  const { params = [] } = args;
  const sql = args.sql.replace(/^\uFEFF/, "");
  const tokens = tokensOf(sql);
  const end = tokens.indexOf(";");
  if (end !== -1 && tokens.slice(end).some((token) => token !== ";")) {
    throw new Refusal("Send one statement a call. Nothing was run.");
  }
  const words = `${tokens.join(" ")} `;
  if (!kinds.allowed.some((kind) => kind.test(words))) throw new Refusal(kinds.otherwise);
  const wanted = countPlaceholders(tokens);
  if (wanted !== params.length) {
    const counts = `${wanted} wanted, ${params.length} given`;
    throw new Refusal(`params must hold one value for each ?: ${counts}.`);
  }
  return { sql, params: params.map(toParam) };
}
