// From spreadsheets to answers, through the command.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { writeXlsx } from "hucre/xlsx";
import { folderWith } from "../suites/transfer.ts";
import { bin, cli, run } from "../support/cli.ts";
import { nodes } from "../support/nodes.ts";
import { languages } from "../support/postgres-variants.ts";
import { assertRan } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { inTerminal, keys, needsTerminal } from "../support/terminal.ts";
import { connect } from "../support/wire.ts";

const customers = "ID,Name,Country\nC-1,Ada,UK\nC-2,Émile,France\n";
const orders = (...rows) =>
  writeXlsx({
    sheets: [
      {
        name: "Sheet1",
        rows: [["Orders"], ["No", "Customer", "Ordered", "Price", "Qty"], ...rows],
      },
    ],
  });

for (const language of ["typescript", "python"]) {
  test(`${language}: two sheets answer revenue by month and country, this week and next`, async () => {
    const cwd = folderWith({
      "customers.csv": customers,
      "orders.xlsx": await orders(
        [1, "C-1", new Date("2030-01-05"), "$1,200.10", 3],
        [2, "C-2", new Date("2030-01-06"), "$0.10", 1],
        [3, "C-2", new Date("2030-01-31"), "$0.20", 1],
      ),
      "next.xlsx": await orders(
        [3, "C-2", new Date("2030-02-01"), "$0.20", 2],
        [4, "C-1", "NA", "$5", 1],
      ),
    });
    async function command(...args) {
      const result = await run(nodes[24], [bin, ...args, "--json"], { cwd });
      assertRan(result);
      return JSON.parse(result.stdout);
    }
    async function revenue() {
      const args = ['group_by=["ordered:month","customer.country"]', 'sum=["price*qty"]'];
      const { structuredContent } = await command("call", "orders_query", ...args, "--dir", "shop");
      const rows = structuredContent.items.map((item) =>
        [item["ordered:month"], item["customer.country"], item["sum_price*qty"]].join(" "),
      );
      return rows.sort();
    }

    const flags = ["--language", language, "--check"];
    const { imported } = await command("shop", "--from", "orders.xlsx", "customers.csv", ...flags);
    assert.deepEqual(imported, [
      { file: "orders.xlsx", sheet: "Sheet1", entity: "order", count: 3 },
      { file: "customers.csv", entity: "customer", count: 2 },
    ]);
    assert.deepEqual(await revenue(), ["2030-01 France 0.30", "2030-01 UK 3600.30"]);

    await command("import", "next.xlsx", "--entity", "order", "--upsert", "No", "--dir", "shop");
    assert.deepEqual(await revenue(), [
      " UK 5.00",
      "2030-01 France 0.10",
      "2030-01 UK 3600.30",
      "2030-02 France 0.40",
    ]);
  });
}

const numbered = (count, cell) => Array.from({ length: count }, (_, index) => cell(index + 1));

for (const implementation of [languages[0].sqlite, languages[1].postgres]) {
  test(`${implementation.name}: 900 columns make a small tool list and small pages`, async (t) => {
    const headings = numbered(900, (column) => `Answer to the survey's question no. ${column}`);
    const rows = numbered(12, (row) => numbered(900, (column) => row * column).join());
    const file = path.join(
      folderWith({ "polls.csv": [headings.join(), ...rows].join("\n") }),
      "polls.csv",
    );
    const { stdout } = await cli(["unused", "--from", file, "--dry-run", "--json"]);
    const spec = path.join(path.dirname(file), "spec.json");
    writeFileSync(spec, JSON.stringify(JSON.parse(stdout).spec));
    const { dir, launch } = await implementation.shared(["--spec", spec]);
    const env = await implementation.data(t);
    assertRan(await cli(["import", file, "--dir", dir], { env }));

    const wire = await connect(t, launch, { env });
    const sizeOf = (value) => JSON.stringify(value).length;
    assert.ok(sizeOf(await wire.result("tools/list")) < 25_000);
    const page = await wire.call("polls_list");
    assert.ok(page.items.length === 10 && sizeOf(page) < 12_000);
    assert.match(page.items[0]._rest, /^880 more fields .*polls:\/\/12/);
    assert.deepEqual((await wire.call("polls_query")).items, page.items);

    const found = await wire.call("polls_query", { find_fields: "QUESTION 900" });
    const last = found.items[0].name;
    assert.deepEqual(found, {
      items: [{ name: last, type: "integer", title: headings[899] }],
      total: 1,
    });
    const { nextCursor: cursor } = await wire.call("polls_query", { find_fields: "*" });
    assert.equal(
      (await wire.call("polls_query", { find_fields: "*", cursor })).items[0].title,
      headings[49],
    );
    assert.deepEqual((await wire.call("polls_query", { sum: [last] })).items, [
      { count: 12, [`sum_${last}`]: 78 * 900 },
    ]);

    const { id } = await wire.call("polls_create", { [last]: 1 });
    assert.equal((await wire.call("polls_update", { id, [last]: 2 }))[last], 2);
    assert.equal((await wire.call("polls_update", { id, clear: [last] }))[last], undefined);
    assert.match(await wire.refusal("polls_create", { [last]: "x" }), /must be of type integer/);
    assert.match(
      await wire.refusal("polls_update", { id, other: 1 }),
      /no field "other".* and more\.$/,
    );
    assert.ok(sizeOf(await wire.call("polls_get", { id: 12 })) < 40_000);
  });
}

test("a dry run gives a reason for each column, and a refusal writes nothing", async () => {
  const cwd = folderWith({ "customers.csv": customers, "days.csv": "day\n01/02/2030" });
  const { stdout } = await cli(["shop", "--from", "customers.csv", "--dry-run"], { cwd });
  assert.match(stdout, /^ {2}customer_id \("ID"\): string\. It has "C-1".* it is a key/m);

  for (const [args, expected] of [
    [["--from", "days.csv"], /column day: .*--date-order dmy/],
    [["--from", "none.csv"], /none.csv: there is no such file/],
    [["--from", "days.csv", "--domain", "notes"], /cannot be used with/],
    [["--date-order", "dmy"], /--date-order applies to --from only/],
  ]) {
    const { status, stderr } = await cli(["shop", ...args], { cwd });
    assert.match(stderr, expected);
    assert.equal(status, 2);
  }
  assert.deepEqual(readdirSync(cwd), ["customers.csv", "days.csv"]);
});

test("a project that cannot run yet gets the command that imports its rows", async () => {
  const cwd = folderWith({ "days.csv": "day\n01/02/2030" });
  const args = [
    "shop",
    "--from",
    "days.csv",
    "--date-order",
    "dmy",
    "--node",
    "20",
    "--no-install",
    "--json",
  ];
  const { imported, warnings } = JSON.parse((await cli(args, { cwd })).stdout);
  assert.deepEqual(imported, []);
  assert.match(
    warnings.join(),
    /not imported. Once its dependencies .* import days.csv --date-order dmy --dir/,
  );
});

test(
  "the wizard asks which reading is meant, and shows the columns first",
  needsTerminal,
  async (t) => {
    const cwd = folderWith({ "days.csv": Buffer.from("day,name\n01/02/2030,Zoë", "latin1") });
    const answered = [
      "--language",
      "python",
      "--runtime",
      "stdlib",
      "--access",
      "read",
      "--host",
      "cursor",
    ];
    const terminal = inTerminal(
      t,
      ["shop", ...answered, "--no-install", "--no-check", "--no-git"],
      { cwd },
    );
    const { down, enter } = keys;
    await terminal.on("What should it serve?", down, down, down, enter);
    await terminal.on("Its CSV or .xlsx file", "days.csv", enter);
    await terminal.on("Another file", enter);
    await terminal.on("saved?", "windows-1252", enter);
    await terminal.on("The month", down, enter);
    await terminal.on("is 2030-01-02");
    assert.ok(!existsSync(path.join(cwd, "shop")));
    await terminal.on("Create it?", enter);
    await terminal.on("Add it to your settings", enter);
    const { status, screen } = await terminal.ended();
    assert.equal(status, 0);
    assert.match(screen, /--encoding windows-1252 --date-order mdy/);
    const { stdout } = await cli(["export", "--entity", "day", "--dir", "shop"], { cwd });
    assert.match(stdout, /\n1,2030-01-02,Zoë,/);
  },
);

test("public spreadsheets load with every row", async () => {
  const shared = path.join(provided("SHARED_DATA"), "spreadsheets");
  const files = readdirSync(shared)
    .filter((name) => name.endsWith(".csv"))
    .map((name) => path.join(shared, name));
  // One of them is not UTF-8, and a file that is has a byte order mark or only ASCII.
  const args = [
    "data",
    "--from",
    ...files,
    "--encoding",
    "windows-1252",
    "--language",
    "python",
    "--json",
  ];
  const result = await cli(args, { cwd: folderWith({}) });
  assertRan(result);
  const countRows = (file) =>
    readFileSync(file, "latin1")
      .split(/\r\n?|\n/)
      .filter((line) => /[^,\s]/.test(line)).length - 1;
  assert.deepEqual(
    JSON.parse(result.stdout).imported.map(({ count }) => count),
    files.map(countRows),
  );
});
