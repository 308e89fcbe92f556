// Change notices. They go through PostgreSQL, so every server on the database hears them.
import { EventEmitter } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import type { Stop } from "../mcp/index.ts";
import { cannotUseDatabase, openConnection } from "./database.ts";
import type { Entity, Sql } from "./types.ts";

const RETRY_MS = 500;

const watchers = new EventEmitter().setMaxListeners(0);

export const recordTopic = (entity: Entity, id: number): string => `${entity.name} ${id}`;
export const listTopic = (entity: Entity): string => `${entity.name} list`;

/** The notice goes out if and when the transaction commits. Each schema has its own channel. */
export async function announce(sql: Sql, topic: string): Promise<void> {
  await sql("SELECT pg_notify(current_schema(), $1)", topic);
}

function watch(topic: string, changed: () => void): Stop {
  watchers.on(topic, changed);
  return () => watchers.off(topic, changed);
}

export function watchRecord(entity: Entity, id: number, changed: () => void): Stop {
  return watch(recordTopic(entity, id), changed);
}

export function watchList(entity: Entity, changed: () => void): Stop {
  return watch(listTopic(entity), changed);
}

export async function listen(): Promise<void> {
  const client = await openConnection();
  client.on("notification", ({ payload = "" }) => watchers.emit(payload));
  try {
    const { rows } = await client.query<{ schema: string | null }>(
      "SELECT current_schema() AS schema",
    );
    const schema = rows[0]?.schema;
    if (!schema) {
      throw new Error("no schema in its search_path exists");
    }
    await client.query(`LISTEN ${pg.escapeIdentifier(schema)}`);
    client.once("end", listenAgain);
  } catch (error) {
    await client.end();
    throw cannotUseDatabase(error);
  }
}

async function listenAgain(): Promise<void> {
  console.error("Lost the connection to PostgreSQL. Reconnecting.");
  while (true) {
    try {
      await listen();
      break;
    } catch {
      await sleep(RETRY_MS);
    }
  }
  console.error("Reconnected to PostgreSQL.");

  // Anything may have changed in the meantime.
  for (const topic of watchers.eventNames()) {
    watchers.emit(topic);
  }
}
