// Saved queries on Chinook, on both engines and in both languages.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { databaseFlags, openChinook, postgres, sqlite } from "../suites/database-engines.ts";
import { assertTidy, pythonOn, typescriptOn } from "../suites/implementations.ts";
import { bin, run } from "../support/cli.ts";
import { assertRan, runOwnTests, specFile } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { connect } from "../support/wire.ts";

/** Text that would end or change a string in either language. */
// biome-ignore lint/suspicious/noTemplateCurlyInString: it must stay text
const AWKWARD = '`${x}` """ \\n {y} \n\t é';

/** In PostgreSQL's names. SQLite's are the same without the underscores. */
const QUERIES = `
top_customers:
  description: The customers of one country who spent most
  sql: |
    SELECT last~name, CAST(round(sum(total) * 100) AS INTEGER) AS cents
    FROM customer JOIN invoice USING (customer~id)
    WHERE country = :country
    GROUP BY customer~id, last~name ORDER BY cents DESC, last~name LIMIT :count;
  arguments:
    country: { type: string, required: true }
    count: { type: integer, default: 2, maximum: 100 }
Count Invoices:
  description: How many invoices there are
  sql: |
    SELECT count(*) FROM invoice
    WHERE (:from IS NULL OR invoice~date >= :from)
      AND (:countries IS NULL OR billing~country IN (:countries))
      AND total >= :minTotal AND (total > 10 OR NOT :large)
  arguments:
    from: { type: date }
    countries: { type: list }
    minTotal: { type: number, default: 0 }
    large: { type: boolean, default: false }
big_spenders:
  description: How many customers spent at least so much
  sql: |
    SELECT count(*) FROM (
      SELECT 1 FROM invoice GROUP BY customer~id HAVING round(sum(total), 2) >= :amount
    ) AS spenders
  arguments:
    amount: { type: decimal, required: true, minimum: 0, maximum: 1000 }
find_customers:
  description: Customers by any of their marks
  sql: |
    SELECT last~name FROM customer
    WHERE email = :email OR customer~id = :id OR customer~id IN (:ids) OR company = :site
      OR city = :city OR postal~code = :code OR customer~id * 0.5 = :half OR customer~id < :below
    ORDER BY customer~id
  arguments:
    email: { type: email }
    id: { type: ref, to: customer }
    ids: { type: refs }
    site: { type: url }
    city: { type: enum, values: [Oslo, Vienne] }
    code: { type: string, pattern: "^[0-9]+$" }
    half: { type: decimal, scale: 1 }
    below: { type: number }
reprice:
  description: Set the price of a track
  effect: change
  sql: UPDATE track SET unit~price = :price WHERE track~id = 1 RETURNING CAST(unit~price AS TEXT)
  arguments:
    price: { type: decimal, default: 0.99 }
import:
  description: ${JSON.stringify(AWKWARD)}
  sql: ${JSON.stringify(`SELECT '${AWKWARD}' AS "a"`)}
sly:
  description: Declared as a read
  sql: WITH k AS (SELECT 1) DELETE FROM invoice~line
add_genre:
  description: Add a genre
  effect: add
  sql: INSERT INTO genre VALUES (100, :name) RETURNING name
  arguments:
    name: { type: string, required: true }
misspelt:
  description: Names no table
  effect: change
  sql: UPDATE genres SET name = 'x'
delete_genre:
  description: Delete a genre
  effect: delete
  sql: DELETE FROM genre WHERE genre~id = :id
  arguments:
    id: { type: integer }
all_tracks:
  description: The tracks after one
  sql: SELECT track~id FROM track WHERE track~id > :cursor ORDER BY 1
  arguments:
    cursor: { type: integer, default: 3000 }
invoices_between:
  description: The invoices of a period
  sql: |
    SELECT invoice~id FROM invoice
    WHERE invoice~date >= :since AND (:until IS NULL OR :until > invoice~date) ORDER BY 1 LIMIT 3
  arguments:
    since: { type: datetime, required: true }
    until: { type: datetime }
`;

async function assertPages(wire) {
  const first = await wire.call("all_tracks");
  const ids = first.rows.flat();
  for (let page = first; page.nextCursor; ids.push(...page.rows.flat())) {
    assert.match(page.note, /nextCursor/);
    page = await wire.call("all_tracks", { next_cursor: page.nextCursor });
  }
  assert.deepEqual(
    ids,
    Array.from({ length: 503 }, (_, index) => 3001 + index),
  );
  const shifted = { cursor: 3001, next_cursor: first.nextCursor };
  assert.match(await wire.refusal("all_tracks", shifted), /have changed since that cursor/);
}

/** The first invoices are of midnight on 1, 2, 3 and 6 January 2021, with no time zone. */
async function assertTimes(wire) {
  for (const [args, ids] of [
    [{ since: "2021-01-02T00:00:00Z" }, [2, 3, 4]],
    [{ since: "2021-01-02T08:00:00+09:00" }, [2, 3, 4]],
    [{ since: "2021-01-01T20:00:00-05:00", until: "2021-01-06T00:00:00Z" }, [3]],
  ]) {
    assert.deepEqual((await wire.call("invoices_between", args)).rows.flat(), ids);
  }
}

async function assertCheckPrepares(project, env) {
  const { status, stdout } = await run(provided("NODE_24"), [bin, "check", project.dir, "--json"], {
    env,
  });
  const { findings } = JSON.parse(stdout).cases.find(({ name }) => name === "saved queries");
  assert.deepEqual([status, findings.length], [1, 1]);
  assert.match(findings[0].problem, /^misspelt: The database refused: .*genres/);
}

async function assertFieldTypes(wire) {
  for (const [amount, count] of [
    ["45.62", 5],
    [45.62, 5],
    ["45.630", 3],
    [0, 59],
  ]) {
    assert.deepEqual((await wire.call("big_spenders", { amount })).rows, [[count]], `${amount}`);
  }
  for (const [args, names] of [
    [{}, []],
    [{ email: "leonekohler@surfeu.de", site: "https://example.com/" }, ["Köhler"]],
    [{ id: "3", ids: [5, 4] }, ["Tremblay", "Hansen", "Wichterlová"]],
    [{ city: "Oslo", code: "70174" }, ["Köhler", "Hansen"]],
    [{ half: "1.5", below: 1.5 }, ["Gonçalves", "Tremblay"]],
  ]) {
    assert.deepEqual((await wire.call("find_customers", args)).rows.flat(), names);
  }
  for (const [tool, args, message] of [
    ["big_spenders", { amount: 1.005 }, /^amount must be a decimal with at most 13 digits/],
    ["big_spenders", { amount: "1.005" }, /amount must match/],
    ["big_spenders", { amount: "-0.01" }, /^amount must be at least 0\./],
    ["big_spenders", { amount: "1000.01" }, /^amount must be at most 1000\./],
    ["reprice", { price: 1e13 }, /^price must be a decimal/],
    ["find_customers", { email: "nobody" }, /email must/],
    ["find_customers", { site: "ftp://example.com" }, /site must/],
    ["find_customers", { code: "x" }, /code must/],
    ["find_customers", { ids: ["x"] }, /ids\[0\] must/],
  ]) {
    assert.match(await wire.refusal(tool, args), message);
  }
  assert.deepEqual((await wire.call("reprice", { price: 19.99 })).returning.rows, [["19.99"]]);
  assert.deepEqual((await wire.call("reprice")).returning.rows, [["0.99"]]);
}

describe("saved queries", { concurrency: 2 }, () => {
  for (const engine of [sqlite, postgres]) {
    for (const variant of [typescriptOn(24, "stdlib"), pythonOn("stdlib")]) {
      test(`${variant.name}, ${engine.name}`, async (t) => {
        const file = specFile(QUERIES.replaceAll("~", engine === postgres ? "_" : ""));
        const flags = [...databaseFlags(engine, "full"), "--queries", file, "--only-queries"];
        const project = await variant.create(flags);
        // Each language and each engine once.
        if ((engine === sqlite) === variant.name.startsWith("Python")) {
          await assertTidy(project);
          assertRan(
            await runOwnTests(project, { MCP_TEST_DATABASE: provided("MCP_TEST_DATABASE") }),
          );
        }

        const env = { ...(await openChinook(t, engine)), PGOPTIONS: "-c TimeZone=UTC" };
        await assertCheckPrepares(project, env);
        const wire = await connect(t, project.launch, { env });
        const { tools } = await wire.result("tools/list");
        const hints = ({ name, annotations }) => [
          name,
          annotations.readOnlyHint,
          annotations.destructiveHint,
        ];
        assert.deepEqual(tools.map(hints).sort(), [
          ["add_genre", false, false],
          ["all_tracks", true, false],
          ["big_spenders", true, false],
          ["count_invoices", true, false],
          ["delete_genre", false, true],
          ["find_customers", true, false],
          ["import", true, false],
          ["invoices_between", true, false],
          ["misspelt", false, true],
          ["reprice", false, true],
          ["sly", true, false],
          ["top_customers", true, false],
        ]);

        const rows = async (name, args) => (await wire.call(name, args)).rows;
        assert.deepEqual(await rows("top_customers", { country: "USA" }), [
          ["Cunningham", 4762],
          ["Barnett", 4362],
        ]);
        assert.deepEqual(await rows("top_customers", { country: "' OR ''='" }), []);
        assert.match(await wire.refusal("top_customers", { country: "USA", count: 101 }), /100/);
        for (const [args, count] of [
          [{}, 412],
          [{ from: "2025-01-01" }, 80],
          [{ countries: ["USA", "Canada"] }, 147],
          [{ countries: [] }, 0],
          [{ min_total: 18.5 }, 6],
          [{ large: true }, 64],
        ]) {
          assert.deepEqual(await rows("count_invoices", args), [[count]], JSON.stringify(args));
        }
        await assertFieldTypes(wire);
        await assertPages(wire);
        await assertTimes(wire);
        assert.deepEqual(await rows("import"), [[AWKWARD]]);
        assert.match(await wire.refusal("sly"), /read-?only/);

        const added = await wire.call("add_genre", { name: "Žánr'); --" });
        assert.deepEqual([added.changes, added.returning.rows], [1, [["Žánr'); --"]]]);
        assert.match(await wire.refusal("delete_genre", { id: 1 }), /foreign key/i);
        assert.deepEqual(await wire.call("delete_genre", { id: 100 }), { changes: 1 });
      });
    }
  }
});
