// Change notices. They go through PostgreSQL, so every server on the database hears them.
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { connection, type Sql } from "./database.ts";
import type { Stop } from "./mcp/types.ts";

const RETRY_MS = 500;

const watchers = new EventEmitter().setMaxListeners(0);

/** The notice goes out if and when the transaction commits. Each schema has its own channel. */
export async function announce(sql: Sql, topic: string): Promise<void> {
  await sql("SELECT pg_notify(current_schema(), $1)", topic);
}

export function watch(topic: string, changed: () => void): Stop {
  watchers.on(topic, changed);
  return () => watchers.off(topic, changed);
}

export async function listen(): Promise<void> {
  const client = new pg.Client(connection);
  client.on("error", () => {}).on("notification", ({ payload = "" }) => watchers.emit(payload));
  try {
    await client.connect();
    const [{ schema }] = (await client.query("SELECT current_schema() AS schema")).rows;
    if (!schema) throw new Error("no schema in its search_path exists");
    await client.query(`LISTEN ${pg.escapeIdentifier(schema)}`);
    client.once("end", listenAgain);
  } catch (error) {
    await client.end();
    throw error;
  }
}

async function listenAgain(): Promise<void> {
  console.error("Lost the connection to PostgreSQL. Reconnecting.");
  while (await listen().catch(() => true)) await sleep(RETRY_MS);
  console.error("Reconnected to PostgreSQL.");
  // Anything may have changed in the meantime.
  for (const topic of watchers.eventNames()) watchers.emit(topic);
}
