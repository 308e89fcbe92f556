// A store of 100,000 notes against one of 10,000.
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { type Call, Client } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { fill, scaffoldOurs } from "./workspace.ts";

const [SMALL, LARGE] = [10_000, 100_000];
const CALLS = 500;
/** With one in flight, the time of a call is mostly the scheduler's. */
const IN_FLIGHT = 32;

/** Letters that stand for a number, so that each note has a word of its own. */
const wordFor = (index: number): string => (index * 2_654_435_761 + 36 ** 9).toString(36).slice(-8);

const create = (index: number): Call => ({
  name: "notes_create",
  arguments: {
    title: `Note ${wordFor(index)}`,
    body: "Words that every note shares.",
    tags: [`tag${index % 500}`],
  },
});

const operations: Record<string, (index: number, size: number) => Call> = {
  get: (index, size) => ({ name: "notes_get", arguments: { id: 1 + ((index * 7919) % size) } }),
  list: () => ({ name: "notes_list", arguments: {} }),
  "filtered list": (index) => ({ name: "notes_list", arguments: { tags: `tag${index % 500}` } }),
  "selective search": (index) => ({
    name: "notes_search",
    arguments: { query: wordFor(index * 31) },
  }),
  create: (index) => create(LARGE + index),
};

/** The same notes server, with its history and without. */
export async function measureHistory(): Promise<void> {
  const kept = scaffoldOurs();
  const { spec } = JSON.parse(readFileSync(path.join(kept.dir, "mcp-server.json"), "utf8"));
  const file = path.join(kept.dir, "forgetful.json");
  writeFileSync(file, JSON.stringify({ ...spec, history: false }));
  const clients: Client[] = [];
  for (const { launch } of [kept, scaffoldOurs("--spec", file)]) {
    clients.push(await new Client(launch).open());
  }

  let edits = 0;
  const update = (index: number): Call => ({
    name: "notes_update",
    arguments: { id: index + 1, body: `Edit ${edits++}` },
  });
  const get = (index: number): Call => ({ name: "notes_get", arguments: { id: index + 1 } });
  for (const [name, call] of Object.entries({ create, update, get })) {
    const measures = clients.map((client) => async () => {
      return (CALLS * 1000) / (await milliseconds(() => client.calls(call, CALLS, IN_FLIGHT)));
    });
    const target = { atLeast: name === "get" ? 0.9 : 0.7 };
    printRow(
      `With history against without: ${name}`,
      "calls/s",
      await medians(7, measures),
      target,
    );
  }
  for (const client of clients) await client.close();
}

export async function measureScale(): Promise<void> {
  const [large, small] = [scaffoldOurs(), scaffoldOurs()];
  const notes = Array.from({ length: LARGE }, (_, index) => create(index).arguments);
  fill(large, "note", notes);
  fill(small, "note", notes.slice(0, SMALL));

  const servers = [
    { client: await new Client(large.launch).open(), size: LARGE },
    { client: await new Client(small.launch).open(), size: SMALL },
  ];
  for (const [name, call] of Object.entries(operations)) {
    const measures = servers.map(({ client, size }) => async () => {
      return (
        (await milliseconds(() => client.calls((index) => call(index, size), CALLS, IN_FLIGHT))) /
        CALLS
      );
    });
    const target = { atMost: name === "selective search" ? 3 : 1.5 };
    printRow(`100,000 records against 10,000: ${name}`, "ms", await medians(7, measures), target);
  }
  for (const { client } of servers) await client.close();
}
