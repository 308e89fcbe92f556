// Checks SQL that comes from a client: one statement, of an allowed kind. This adds to the engine's
// read-only mode, which by itself lets through ATTACH, VACUUM INTO and lasting PRAGMAs.
import { type Infer, Refusal } from "../mcp/index.ts";
import type { Param, Statement } from "./rows.ts";
import { countPlaceholders, endOfStatement, tokensOf } from "./tokens.ts";

/** The schema of the values for a statement's placeholders. */
export const paramsSchema = {
  type: "array",
  description: "Send a large integer or an exact decimal as a string.",
  maxItems: 1000,
  items: {
    anyOf: [
      { type: "string", minLength: 0, maxLength: 1_000_000 },
      { type: "number", minimum: Number.MIN_SAFE_INTEGER, maximum: Number.MAX_SAFE_INTEGER },
      { type: "boolean" },
      { type: "null" },
      { type: "object", properties: { base64: { type: "string" } } },
    ],
  },
} as const;

type JsonParams = Infer<typeof paramsSchema>;

interface Allowed {
  /** Each is tried on a statement's tokens, in upper case and followed by a space each. */
  patterns: RegExp[];
  otherwise: string;
}

const QUERIES: Allowed = {
  patterns: [
    /^(SELECT|WITH|VALUES) /,
    /^EXPLAIN (QUERY PLAN )?(SELECT|WITH|VALUES|INSERT|REPLACE|UPDATE|DELETE) /,
    /^PRAGMA (MAIN \. )?((TABLE|INDEX)_(X?INFO|LIST)|FOREIGN_KEY_LIST) /,
  ],
  otherwise: "Only SELECT, WITH, VALUES, EXPLAIN and PRAGMAs on structure are allowed here.",
};

function toParam(value: JsonParams[number]): Param {
  if (value === null || typeof value !== "object") {
    return value;
  }

  // The runtime drops a blank property, so an empty blob arrives as {}.
  const { base64 = "", ...otherKeys } = value;
  const blob = Buffer.from(base64, "base64");
  if (base64 !== blob.toString("base64") || Object.keys(otherKeys).length > 0) {
    throw new Refusal('An object in params must be a blob, such as {"base64": "AP+A"}.');
  }
  return blob;
}

function checkStatement(text: string, params: JsonParams, allowed: Allowed): Statement {
  const sql = text.replace(/^\uFEFF/, "");
  const tokens = tokensOf(sql);

  const end = endOfStatement(tokens);
  if (end !== -1 && tokens.slice(end).some((token) => token !== ";")) {
    throw new Refusal("Send one statement a call. Nothing was run.");
  }

  const words = `${tokens.join(" ")} `;
  if (!allowed.patterns.some((pattern) => pattern.test(words))) {
    throw new Refusal(allowed.otherwise);
  }

  const wanted = countPlaceholders(tokens);
  if (wanted !== params.length) {
    const counts = `${wanted} wanted, ${params.length} given`;
    throw new Refusal(`params must hold one value for each ?: ${counts}.`);
  }
  return { sql, params: params.map(toParam) };
}

/** Refuses all but one statement that reads. */
export function checkQuery(sql: string, params: JsonParams = []): Statement {
  return checkStatement(sql, params, QUERIES);
}
