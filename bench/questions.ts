// Ten everyday questions to a tracker and an inventory: the size of each answer, and the time and
// memory that they take with 100,000 records against 10,000.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import type { Project } from "../src/settings/project.ts";
import { type Call, Client } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { fill, freshFolder, scaffoldOurs } from "./workspace.ts";

const [SMALL, LARGE] = [10_000, 100_000];
const ROUNDS = 3;
const MAX_ANSWER_BYTES = 4096;

const STATUSES = ["open", "in_progress", "resolved", "closed"];
const PRIORITIES = ["low", "medium", "high", "urgent"];
const PEOPLE = ["Ada", "Grace", "Alan", "Edsger", "Barbara", "Donald", undefined];
const SUBJECTS = ["Printer jams", "VPN drops", "Laptop is slow", "Mail bounces", "Wiki is down"];
const LABELS = ["hardware", "network", "account", "billing", "office", "security"];
const CATEGORIES = ["tools", "paint", "garden", "lighting", "plumbing", "timber", "fixings"];

const spec = {
  name: "office",
  entities: {
    ticket: {
      fields: {
        title: { type: "string", required: true, search: true },
        status: { type: "enum", values: STATUSES, filter: true },
        priority: { type: "enum", values: PRIORITIES },
        assignee: { type: "string", filter: true },
        labels: { type: "list" },
        due: { type: "date" },
        hours: { type: "number" },
        closed: { type: "datetime" },
      },
    },
    item: {
      fields: {
        name: { type: "string", required: true },
        category: { type: "enum", values: CATEGORIES },
        quantity: { type: "integer" },
        price: { type: "decimal" },
        restocked: { type: "date" },
      },
    },
  },
};

/** The same number below `bound` in every run, unrelated to that for another salt. */
function scatter(index: number, salt: number, bound: number): number {
  return Math.floor(((Math.sin(index * 12.9898 + salt) + 1) * 43_758_545) % bound);
}

function pick<Value>(values: Value[], index: number, salt: number): Value | undefined {
  return values[scatter(index, salt, values.length)];
}

function momentIn2026(index: number, salt: number): string {
  return new Date(Date.UTC(2026, 0, 1, scatter(index, salt, 365 * 24))).toISOString();
}

const records: Record<string, (index: number) => object> = {
  ticket: (index) => ({
    title: `${pick(SUBJECTS, index, 1)} in room ${index}`,
    status: pick(STATUSES, index, 2),
    priority: pick(PRIORITIES, index, 3),
    assignee: pick(PEOPLE, index, 4),
    labels: [...new Set([pick(LABELS, index, 5), pick(LABELS, index, 6)])],
    due: momentIn2026(index, 7).slice(0, 10),
    hours: scatter(index, 8, 400) / 10,
    closed: pick(STATUSES, index, 2) === "closed" ? momentIn2026(index, 9) : undefined,
  }),
  item: (index) => ({
    name: `Article ${index}`,
    category: pick(CATEGORIES, index, 1),
    quantity: scatter(index, 2, 200),
    price: (scatter(index, 3, 50_000) / 100).toFixed(2),
    restocked: momentIn2026(index, 4).slice(0, 10),
  }),
};

const tickets = (query: object): Call => ({ name: "tickets_query", arguments: query });
const items = (query: object): Call => ({ name: "items_query", arguments: query });
const unfinished = { status: { in: ["open", "in_progress"] } };

const questions: Record<string, Call> = {
  "How many tickets are overdue, and which most?": tickets({
    where: { ...unfinished, due: { lt: "2026-07-01" } },
    sort: ["due", "-priority"],
    fields: ["title", "due", "assignee"],
  }),
  "How many tickets are in each status?": tickets({ group_by: ["status"] }),
  "Who has the most hours of open work?": tickets({
    where: unfinished,
    group_by: ["assignee"],
    sum: ["hours"],
    sort: ["-sum_hours"],
  }),
  "Which pressing printer tickets has nobody taken?": tickets({
    where: { ...unfinished, priority: { gte: "high" }, assignee: { empty: true } },
    query: "printer",
    sort: ["-priority"],
    fields: ["title", "priority"],
  }),
  "How long did the tickets closed in March take, by label?": tickets({
    where: { closed: { gte: "2026-03-01", lte: "2026-03-31" } },
    group_by: ["labels"],
    avg: ["hours"],
  }),
  "What is running out?": items({
    where: { quantity: { lt: 5 } },
    sort: ["quantity"],
    fields: ["name", "quantity"],
  }),
  "What are the totals by category?": items({ group_by: ["category"], sum: ["quantity", "price"] }),
  "Which five items cost most?": items({ sort: ["-price"], limit: 5 }),
  "What do tools cost?": items({
    where: { category: { eq: "tools" } },
    min: ["price"],
    avg: ["price"],
    max: ["price"],
  }),
  "What has waited longest for new stock?": items({
    where: { restocked: { lt: "2026-02-01" } },
    sort: ["restocked"],
    fields: ["name", "restocked"],
  }),
};

function scaffoldFilled(language: string, count: number): Project {
  const specFile = `${freshFolder()}.json`;
  writeFileSync(specFile, JSON.stringify(spec));
  const project = scaffoldOurs("--language", language, "--spec", specFile);
  for (const [entity, recordAt] of Object.entries(records)) {
    fill(
      project,
      entity,
      Array.from({ length: count }, (_, index) => recordAt(index)),
    );
  }
  return project;
}

/** The whole reply, which holds the answer twice: as text and as structured content. */
async function printAnswerSizes(client: Client): Promise<void> {
  for (const [question, call] of Object.entries(questions)) {
    const reply = await client.replyTo(call);
    assert.ok(JSON.parse(reply).result.structuredContent.total > 0, `${question} found nothing`);
    const sizes = [Buffer.byteLength(reply), MAX_ANSWER_BYTES];
    printRow(`"${question}" in one call, against the limit`, "B", sizes, { atMost: 1 });
  }
}

async function askAll(client: Client): Promise<void> {
  for (const call of Object.values(questions)) await client.calls(() => call);
}

export async function measureQuestions(): Promise<void> {
  for (const name of ["TypeScript", "Python"]) {
    const launches = [LARGE, SMALL].map((size) => scaffoldFilled(name.toLowerCase(), size).launch);
    const clients = await Promise.all(launches.map((launch) => new Client(launch).open()));
    if (name === "TypeScript" && clients[0]) await printAnswerSizes(clients[0]);

    const measures = clients.map((client) => () => milliseconds(() => askAll(client)));
    const times = await medians(ROUNDS, measures);
    const memory = clients.map((client) => client.residentMegabytes());
    const sizes = "100,000 records against 10,000";
    printRow(`${name}: the ten questions, ${sizes}`, "ms", times, { atMost: LARGE / SMALL });
    printRow(`${name}: memory after them, ${sizes}`, "MB", memory, { atMost: 1.25 });
    for (const client of clients) await client.close();
  }
}
