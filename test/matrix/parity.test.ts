// Both languages give the same answers to the same requests, and an SDK changes no tool's result.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { DatabaseSync } from "@photostructure/sqlite";
import { repository, scratchFolder } from "../support/cli.ts";
import { conversation, lineOf } from "../support/conversation.ts";
import { generateAll } from "../support/implementations.ts";
import { connect, eras, modernMeta } from "../support/wire.ts";

const REQUESTS = Number(process.env.REQUESTS ?? 250);
const SEED = Number(process.env.SEED ?? 1);

const emptyStore = () => ({ MCP_DATABASE: path.join(scratchFolder(), "store.db") });

const FILES = {
  "a.txt": "alpha\r\nBeta\nStraße 🙂\n",
  "B.md": "\ufeffGAMMA al\n",
  "é/日本.txt": "οδοσ\n".repeat(3000),
  "é/\uff5e": "",
  "é/🙂": "one\u2028line",
  "100% x/.hidden": "alpha alpha",
  "latin.txt": Buffer.from([0x61, 0xe9, 0x0a]),
  "blob.bin": Buffer.from([0, 255, 128]),
};

function sampleRoot() {
  const root = scratchFolder();
  for (const [name, content] of Object.entries(FILES)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content);
  }
  return { MCP_ROOT: root };
}

const paths = [...Object.keys(FILES), "é", ".", "new.txt", "new/deep.txt", "../out", "é/../a.txt"];

function sampleDatabase() {
  const env = emptyStore();
  const database = new DatabaseSync(env.MCP_DATABASE);
  database.exec(`
    CREATE TABLE t (id INTEGER PRIMARY KEY, v, UNIQUE (v));
    INSERT INTO t (v) VALUES (9007199254740993), (2.0), (1e-7), (x'00ff80'), ('🙂'), (NULL), (1e999);
    CREATE TABLE "é ""x" (t_id INTEGER NOT NULL DEFAULT 1 REFERENCES t, "🙂" TEXT);
    CREATE TABLE "\uff5e" (a); CREATE TABLE "🙂" (a);
    CREATE VIEW Seen AS SELECT id FROM t;`);
  database.close();
  return env;
}

const tables = ["t", "T", 'é "x', "Seen", "🙂", "sqlite_master", "none"];
const STATEMENTS = [
  ...["SELECT * FROM t", "SELECT * FROM Seen;", "SELECT ';' -- x", "SELECT 1 AS a, 2 AS a", "-- x"],
  ...["SELECT ?, typeof(?1)", "SELECT ?, ?", "SELECT :name", "SELECT 1; SELECT 2", "SELEC", ";"],
  ...["SELECT * FROM none", "SELECT CAST(x'ff' AS TEXT)", "SELECT hex(zeroblob(50000))"],
  ...["PRAGMA table_info(t)", "PRAGMA journal_mode = OFF", "BEGIN", "VACUUM", "ATTACH '' AS x"],
  ...[
    "INSERT INTO t (v) VALUES (?) RETURNING *",
    "UPDATE t SET v = v",
    "DELETE FROM t WHERE id = ?",
  ],
  ...["CREATE TABLE u (a)", "DROP TABLE u", `INSERT INTO "é ""x" VALUES (999, 'orphan')`],
  "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 5000) SELECT i FROM n",
];
const PARAMETERS = [
  [],
  [1],
  [1.5],
  [true],
  [null],
  ["🙂"],
  [""],
  [{ base64: "AP8=" }],
  [{}],
  [1, 2],
];

const domains = {
  tickets: { flags: ["--domain", "tickets"], data: emptyStore },
  "a custom spec": {
    flags: ["--spec", path.join(repository, "test", "fixtures", "kitchen-sink.yaml")],
    data: emptyStore,
    values: { class: ["ab", "Ǆé", "🙂🙂🙂🙂🙂", "οδοσ", "x"] },
  },
  files: {
    flags: ["--domain", "files"],
    data: sampleRoot,
    values: {
      ...{ path: paths, from: paths, to: paths },
      glob: ["*", "*.txt", "**/*.md", "é/?", "{a,B}.*", "[", "**"],
      old_text: ["alpha", "a", "Beta\n", "🙂", "οδοσ"],
    },
  },
  database: {
    flags: ["--domain", "database"],
    data: sampleDatabase,
    values: { table: tables, name: tables, sql: STATEMENTS, params: PARAMETERS },
  },
};

/** Leaves out the time of day, how a language spells a number, and the wording that an SDK adds. */
function comparable(reply) {
  const timeless = JSON.stringify(reply).replace(/\d{4}-\d\d-\d\dT[\d:]{8}\.\d{3}Z/g, "<time>");
  return JSON.parse(timeless, (key, value) => {
    if (key === "isError") return value || undefined;
    if (key !== "text" || typeof value !== "string") return value;
    if (!/^\{".*\}$/s.test(value)) {
      return value.replace(/^Input validation error: (Invalid arguments) for tool \w+/, "$1");
    }
    return value.replace(/(?<=[:,[])-?\d[\d.]*(e[+-]\d+)?(?=[,\]}])/g, (number) => `${+number}`);
  });
}

/** Sends a request to every server, and fails unless all answer as the first does. */
async function askAll(wires, id, request) {
  const { method, params } = request;
  const _meta = wires[0].era === "modern" ? modernMeta : undefined;
  const line = lineOf({ id, method, params: { ...params, _meta } });
  for (const wire of wires) wire.write(line);
  const replies = await Promise.all(wires.map((wire) => wire.reply(id)));
  const [expected, ...rest] = replies.map(comparable);
  for (const [index, reply] of rest.entries()) {
    const { implementation } = wires[index + 1];
    const sent = `${implementation.name}, asked ${line.slice(0, 2000)}`;
    assert.deepEqual(
      reply,
      expected,
      `${sent}\n${JSON.stringify(reply)}\nbut TypeScript stdlib said\n${JSON.stringify(expected)}`,
    );
  }
  return replies[0];
}

function connectAll(t, projects, era, envs) {
  return Promise.all(
    projects.map(async (implementation, index) => {
      const wire = await connect(t, implementation.launch, { era, env: envs[index] });
      return Object.assign(wire, { implementation });
    }),
  );
}

async function listsOf(wires) {
  const lists = { prompts: [] };
  for (const method of ["tools/list", "resources/templates/list", "prompts/list"])
    Object.assign(lists, (await askAll(wires, method, { method })).result);
  return lists;
}

async function converse(wires, seed, count, values) {
  const next = conversation(seed, await listsOf(wires), values);
  const outcomes = { result: 0, refusal: 0, error: 0 };
  for (let index = 0; index < count; index++) {
    const { result } = await askAll(wires, `request ${index}`, next());
    outcomes[!result ? "error" : result.isError ? "refusal" : "result"]++;
  }
  // Agreement means little if nearly every request ends the same way.
  for (const seen of Object.values(outcomes))
    assert.ok(seen > count / 25, JSON.stringify(outcomes));
}

for (const [offset, [domain, { flags, data, values }]] of Object.entries(domains).entries()) {
  test(`${domain}: both languages answer alike, also on data that the other wrote`, async (t) => {
    const projects = await generateAll([...flags, "--access", "full"], ["stdlib"]);
    const envs = projects.map(data);
    for (const [round, era] of eras.entries()) {
      const wires = await connectAll(t, projects, era, envs);
      for (const { opening } of wires) assert.deepEqual(opening, wires[0].opening);
      await converse(wires, SEED * 100 + offset * 10 + round, REQUESTS, values);
      assert.deepEqual(await Promise.all(wires.map((wire) => wire.end())), [0, 0]);
      envs.reverse();
    }
  });
}

test("a well-formed call of a tool has the same result on all four runtimes", async (t) => {
  const { flags, data } = domains.tickets;
  const projects = await generateAll([...flags, "--access", "full"]);
  const wires = await connectAll(t, projects, "legacy", projects.map(data));
  const lists = await listsOf(wires.slice(0, 1));
  const next = conversation(SEED, lists);
  const isKnown = ({ name }) => lists.tools.some((tool) => tool.name === name);
  const calls = Array.from({ length: REQUESTS }, next).filter(
    ({ method, params, isMalformed }) => method === "tools/call" && !isMalformed && isKnown(params),
  );
  assert.ok(calls.length > REQUESTS / 2);
  for (const [index, call] of calls.entries()) await askAll(wires, `call ${index}`, call);
});
