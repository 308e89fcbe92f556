// PostgreSQL's rules for quotes and comments, and the statements that a client may send to it.
import type { Dialect } from "../engine.ts";
import { type Token, toToken } from "../tokens.ts";

const COMMENT = /--[^\r\n]*|\/\*/;
const QUOTED = /[Ee]'(?:[^'\\]|\\.|'')*'?|'[^']*'?|"(?:[^"]|"")*"?/;
const DOLLAR_QUOTED = /(?<tag>\$(?!\d)[\w\P{ASCII}]*\$).*?(?:\k<tag>|$)/u;
const WORD_OR_SIGN = /[\w$\P{ASCII}]+|[^ \t\r\n\f]/u;
const TOKEN = [COMMENT, QUOTED, DOLLAR_QUOTED, WORD_OR_SIGN].map(({ source }) => source).join("|");

/** Functions that a rollback does not undo, that reach files or other databases, or that run text as SQL. */
const BARRED_FUNCTIONS = [
  "lo_(export|import)|pg_(file|ls)_\\w+|pg_(read|read_binary|stat)_file",
  "dblink(_exec|_connect|_connect_u)?|query_to_xml\\w*|ts_stat|ts_rewrite",
  "pg_(cancel|terminate)_backend|pg_reload_conf|pg_rotate_logfile\\w*|pg_promote|pg_switch_wal",
  "pg_stat_(statements_)?reset\\w*|pg_(start|stop)_backup|pg_backup_(start|stop)",
  "pg_(create|copy|drop)_\\w+|pg_logical_(emit|slot_get)_\\w+|pg_wal_replay_\\w+",
  "pg_replication_slot_advance|pg_replication_origin_(create|drop|advance)",
];
/** U&"…" could spell any of those names in escapes. */
const BARRED = new RegExp(`\\b(${BARRED_FUNCTIONS.join("|")})\\b|\\bU&"`, "i");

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

function tokensOf(sql: string): Token[] {
  const scanner = new RegExp(TOKEN, "gsu");
  const tokens: Token[] = [];
  for (let match = scanner.exec(sql); match; match = scanner.exec(sql)) {
    const [token] = match;
    if (token === "/*") {
      scanner.lastIndex = endOfComment(sql, match.index);
    } else if (!token.startsWith("--")) {
      tokens.push(toToken(token, match.index));
    }
  }
  return tokens;
}

function countPlaceholders(tokens: Token[]): number {
  const placeholders = tokens.filter(({ word }) => /^\$\d{1,9}$/.test(word));
  return Math.max(0, ...placeholders.map(({ word }) => Number(word.slice(1))));
}

export const dialect: Dialect = {
  tokensOf,
  endOfStatement: (tokens) => tokens.findIndex(({ word }) => word === ";"),
  countPlaceholders,
  placeholders: "of $1, $2 and so on",
  allowed: {
    read: {
      patterns: [/^(\( )*(SELECT|WITH|VALUES|TABLE) /, /^(EXPLAIN|SHOW) /],
      otherwise: "Only SELECT, WITH, VALUES, TABLE, EXPLAIN and SHOW are allowed here.",
    },
    write: {
      patterns: [/^(INSERT|UPDATE|MERGE|WITH) /],
      otherwise: "Only INSERT, UPDATE and MERGE are allowed here.",
    },
    full: {
      patterns: [
        /^(INSERT|UPDATE|DELETE|MERGE|WITH|TRUNCATE|COMMENT) /,
        /^(CREATE|ALTER|DROP) (OR REPLACE )?(UNIQUE |UNLOGGED |MATERIALIZED )?(TABLE|VIEW|INDEX) /,
        /^(CREATE|ALTER|DROP) (OR REPLACE )?(SCHEMA|SEQUENCE|TYPE|DOMAIN|TRIGGER|FUNCTION) /,
      ],
      otherwise: "Only statements that change rows or the schema are allowed here.",
    },
  },
  deletion: /^TRUNCATE |(^| )DELETE FROM | THEN DELETE /,
  barred: BARRED,
  trialOf: (sql) => ({ sql: `PREPARE trial AS ${sql}` }),
};
