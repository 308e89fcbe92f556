// A server with a large spec, a locked store, and a host that has stopped reading.
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { setTimeout as sleep } from "node:timers/promises";
import type { Project } from "../src/settings/project.ts";
import { type Call, Client, withClient } from "./client.ts";
import { type Measure, medians, milliseconds, once, printRow } from "./compare.ts";
import { freshFolder, scaffoldOurs } from "./workspace.ts";

const LOCK_MS = 2000;
/** Long enough for a write to reach the lock. */
const HEAD_START_MS = 100;
const UNREAD_CALLS = 10_000;
const UNREAD_MS = 2000;

/** A fifth are filters, each of which needs an index. */
const FIELD_KINDS = [
  { type: "string", search: true },
  { type: "text" },
  { type: "integer" },
  { type: "number" },
  { type: "boolean", default: false },
  { type: "date" },
  { type: "datetime" },
  { type: "enum", values: ["a", "b"], filter: true },
  { type: "list", filter: true },
  { type: "string" },
];

/** A reply holds the note twice, as text and as structured content: 32 KB. */
const create: Call = {
  name: "notes_create",
  arguments: { title: "Long", body: "x".repeat(16_000) },
};
const get: Call = { name: "notes_get", arguments: { id: 1 } };

function numbered(count: number, stem: string, value: (index: number) => unknown): object {
  return Object.fromEntries(
    Array.from({ length: count }, (_, index) => [stem + index, value(index)]),
  );
}

function wideSpecFile(entityCount: number): string {
  const fields = numbered(100, "field", (index) => FIELD_KINDS[index % FIELD_KINDS.length]);
  const entities = numbered(entityCount, "thing", () => ({ fields }));
  const file = `${freshFolder()}.json`;
  writeFileSync(file, JSON.stringify({ name: "wide", entities }));
  return file;
}

function firstStart({ dir, launch }: Project): Measure {
  return async () => {
    rmSync(path.join(dir, "data"), { recursive: true, force: true });
    const began = performance.now();
    return withClient(launch, async (client) => {
      await client.calls(() => ({ name: "thing0s_list", arguments: {} }));
      return performance.now() - began;
    });
  };
}

async function holdWriteLock(dir: string): Promise<void> {
  const store = new DatabaseSync(path.join(dir, "data", "store.db"));
  store.exec("BEGIN IMMEDIATE");
  await sleep(LOCK_MS);
  store.close();
}

function readBehindWaitingWrite({ dir, launch }: Project): Measure {
  return () =>
    withClient(launch, async (client) => {
      await client.calls(() => get);
      const released = holdWriteLock(dir);
      client.sendWithoutWaiting(create);
      await sleep(HEAD_START_MS);

      const elapsed = await milliseconds(() => client.calls(() => get));
      await released;
      return elapsed;
    });
}

function memoryWithUnread({ launch }: Project, count: number): Measure {
  return async () => {
    const client = await new Client(launch).open();
    await client.calls(() => get);
    client.stopReading();
    client.sendWithoutWaiting(get, count);
    await sleep(UNREAD_MS);

    const megabytes = client.residentMegabytes();
    await client.kill();
    return megabytes;
  };
}

async function measureLanguage(label: string): Promise<void> {
  const language = ["--language", label.toLowerCase()];

  const wide = [100, 10].map((count) => scaffoldOurs(...language, "--spec", wideSpecFile(count)));
  const starts = await medians(1, wide.map(firstStart));
  printRow(`${label}: first start with 100 entities, against 10`, "ms", starts, { atMost: 10 });

  const notes = scaffoldOurs(...language);
  await withClient(notes.launch, (client) => client.calls(() => create));

  const read = await medians(1, [readBehindWaitingWrite(notes)]);
  printRow(`${label}: a read during a write lock, against the lock`, "ms", [...read, LOCK_MS], {
    atMost: 0.1,
  });

  const memories = [UNREAD_CALLS, 0].map((count) => memoryWithUnread(notes, count));
  const memory = await once(memories);
  printRow(`${label}: memory while the host reads nothing, against idle`, "MB", memory, {
    atMost: 2,
  });
}

export async function measureLoad(): Promise<void> {
  await measureLanguage("TypeScript");
  await measureLanguage("Python");
}
