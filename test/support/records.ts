// Calls that the tests of record stores share.
import assert from "node:assert/strict";
import { DatabaseSync } from "@photostructure/sqlite";
import { runSql } from "./postgres.ts";

export const CAN_ASK = { "io.modelcontextprotocol/clientCapabilities": { elicitation: {} } };
export const YES = { action: "accept", content: { confirm: true } };

export const idsOf = ({ items }) => items.map(({ id }) => id);

/** Runs one statement on a store of either kind, behind its servers' backs. */
export async function inStore({ MCP_DATABASE: place }, statement) {
  if (place.startsWith("postgres")) return runSql(place, statement);
  const database = new DatabaseSync(place, { timeout: 10_000 });
  try {
    return database.prepare(statement).all();
  } finally {
    database.close();
  }
}

/** The records that a search finds with every word, without their passages. */
export async function found(wire, plural, query) {
  const { items, partial } = await wire.call(`${plural}_search`, { query });
  assert.equal(partial, undefined);
  return items.map(({ passage: _, ...record }) => record);
}

/** The result of a call by a modern client whose person agrees to every question. */
export async function agreed(wire, name, args) {
  const params = { name, arguments: args, _meta: CAN_ASK };
  let result = await wire.result("tools/call", params);
  while (result.inputRequests) {
    const inputResponses = { [Object.keys(result.inputRequests)[0]]: YES };
    const { requestState } = result;
    result = await wire.result("tools/call", { ...params, requestState, inputResponses });
  }
  return result;
}
