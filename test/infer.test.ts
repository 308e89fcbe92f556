// The spec that --from infers, and the records that an import then makes of the same files.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { writeXlsx } from "hucre/xlsx";
import { sourceOf } from "../src/cli/transfer/import.ts";
import { resolveSpec } from "../src/settings/spec/resolve.ts";
import { inferSpec } from "../src/sources/records/infer/index.ts";
import { Mistakes } from "../src/sources/records/sheets/mistakes.ts";
import { scratchFolder } from "./support/cli.ts";

/** Each entity's spec, with its records and the reason for each field. */
async function load(files, flags = {}) {
  const folder = scratchFolder();
  const paths = Object.entries(files).map(([name, content]) => {
    writeFileSync(path.join(folder, name), content);
    return path.join(folder, name);
  });
  const { spec, sheets } = await inferSpec(paths, flags);
  const { entities } = resolveSpec(spec).domain;

  const loaded = {};
  for (const [index, { part, entity, headerRow, columns }] of sheets.entries()) {
    const source = sourceOf(part, entities[index], { ...flags, headerRow });
    const mistakes = new Mistakes();
    const records = [];
    for await (const { rows } of source.records.read(mistakes, () => {})) {
      records.push(...rows.map(({ record }) => record));
    }
    mistakes.refuseIfAny();
    const reasons = Object.fromEntries(columns.map(({ field, reason }) => [field, reason]));
    loaded[entity] = { ...spec.entities[entity], records, reasons };
  }
  return loaded;
}

const quoted = (cells) => cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join();

async function loadColumn(cells, { heading = "value", ...flags } = {}) {
  const rows = [["name", heading], ...cells.map((cell) => ["x", cell])];
  const { item } = await load({ "items.csv": rows.map(quoted).join("\n") }, flags);
  const [name, spec] = Object.entries(item.fields)[1];
  return {
    ...spec,
    values: item.records.map((record) => record[name]),
    reason: item.reasons[name],
  };
}

test("a column takes the narrowest type that holds all of it", async () => {
  for (const [cells, type, values, flags] of [
    [["1", "-20", "", "NA"], "integer", [1, -20, undefined, undefined]],
    [["1,200", "1,000,000"], "integer", [1200, 1000000]],
    [["1.5", "2", "1.125"], "decimal", ["1.5", "2", "1.125"]],
    [["$1,200.50", "($3)", "-$4", "5"], "decimal", ["1200.50", "-3", "-4", "5"]],
    [["$1,200"], "decimal", ["1200"]],
    [["1.200,50 €", "3 €"], "decimal", ["1200.50", "3"]],
    [["62%", "3.60%", "-"], "decimal", ["62", "3.60", undefined]],
    [["40.712776", "1e-7"], "number", [40.712776, 1e-7]],
    [["Yes", "no", "N/A"], "boolean", [true, false, undefined]],
    [["2030年1月31日", "2030-02-01"], "date", ["2030-01-31", "2030-02-01"]],
    [["1/31/24", "2/1/99"], "date", ["2024-01-31", "1999-02-01"]],
    [["01/02/2030"], "date", ["2030-02-01"], { dateOrder: "dmy" }],
    [["2030-01-31 09:30"], "datetime", ["2030-01-31T09:30:00Z"], { timeZone: "UTC" }],
    [["two\nlines"], "text", ["two\nlines"]],
  ]) {
    const column = await loadColumn(cells, flags);
    assert.deepEqual([column.type, column.values], [type, values], cells.join(" "));
    assert.deepEqual([column.required, column.unique], [undefined, undefined]);
  }
  assert.equal((await loadColumn(["€5"])).description, "In €");
  assert.equal((await loadColumn(["5%"])).description, "In percent, so 5 means 5%");
});

test("a column that a type would change stays text, and the reason names the cell", async () => {
  for (const cells of [
    ["7", "00123"],
    ["7", "1234567890123456789"],
    ["7", "0.12345678901234567891"],
    ["7", "+4915112345678"],
    ["7", "12E3"],
    ["7", "NA", "seven"],
    ["$5", "€5"],
    ["5%", "0.5"],
    ["2030-01-31", "2030-02-30"],
    ["192.168.100.200"],
    ["1.2.30"],
    ["PEN001"],
    ["F"],
  ]) {
    const { type, values, reason } = await loadColumn(cells);
    assert.deepEqual([type, values], ["string", cells]);
    assert.ok(reason.includes(cells.at(-1)), reason);
  }
  assert.deepEqual((await loadColumn(["NA", "NA"])).values, ["NA", "NA"]);
  assert.deepEqual((await loadColumn(["10115"], { heading: "Zip Code" })).values, ["10115"]);
});

test("where two readings remain, the flag is named", async () => {
  for (const [cell, flag] of [
    ["01/02/2030", "--date-order"],
    ["25/02/24", "--date-order"],
    ["1/31/55", "--first-year"],
    ["1,234", "--decimal"],
    ["2030-01-31 09:30", "--time-zone"],
  ]) {
    const message = new RegExp(`items.csv, column value: .*ambiguous.*${flag}`);
    await assert.rejects(loadColumn([cell]), { exitCode: 2, message });
  }
});

test("every heading gets a name of its own, and its cells", async () => {
  const headings = [
    "ID",
    "limit",
    "Note",
    "note",
    "Note",
    "",
    "价格",
    "Tax",
    "Tax %",
    "2nd",
    "item_id",
  ];
  const { item } = await load({
    "items.csv": [headings, headings.map((_, at) => `v${at}`)].map(quoted).join("\n"),
  });
  assert.equal(
    Object.keys(item.fields).join(" "),
    "item_id_2 item_limit note_2 note note_3 column_6 column_7 tax tax_pct column_2nd item_id",
  );
  assert.equal(item.fields.column_7.title, "价格");

  const heading = fc
    .array(
      fc.constantFrom(..."aA_ 2%价é", "id", "created_at", "Column 2", "column_2", "x".repeat(60)),
      { maxLength: 3 },
    )
    .map((pieces) => pieces.join(""));
  const keepsCells = fc.asyncProperty(fc.array(heading, { maxLength: 8 }), async (others) => {
    const all = ["name", ...others];
    const cells = all.map((_, at) => `v${at}`);
    const { item } = await load(
      { "items.csv": [all, cells].map(quoted).join("\n") },
      { headerRow: 1 },
    );
    assert.deepEqual(
      Object.keys(item.fields).map((name) => item.records[0][name]),
      cells,
    );
  });
  await fc.assert(keepsCells, { seed: 26, numRuns: 60 });
});

test("a title is skipped, and data never is", async () => {
  const table = "name;qty;price\na;1;2,50\nb;2;3,10";
  for (const title of [
    "",
    "Stock, March\n",
    "Stock;;\n;;\n",
    "Printed:;Monday;\n",
    "Printed;Monday\n",
    ";Sales;\n",
  ]) {
    const { item } = await load({ "items.csv": title + table });
    assert.deepEqual(item.records[0], { name: "a", qty: 1, price: "2.50" }, title);
  }
  assert.equal((await load({ "items.csv": "land,2029,2030\nx,1,2" })).item.records.length, 1);

  for (const [content, expected] of [
    [`name;qty\nx;1\n${table}`, /row 1: this looks like data, but the header is below/],
    ["name,note,\na,b,\nname,note,more\nc,d,e", /row 3: The row repeats the header/],
    ["a,1\nb,2", /row 1: this looks like data.*--header-row 1/],
    [`${table}\n合计;3;5,60`, /row 4: .*row of totals/],
    ['name,qty\nx,0\n"Big pipe,1\nElbow,2\nPipe 3",3', /row 3: .*--trust-quotes/],
    [`${table}\nc;1`, /row 4: The row has only 2/],
    ["name,price\n,$\na,1", /row 2: this looks like more of the header/],
    ["", /there is no header/],
    ['{"a":1}', /takes CSV and .xlsx/],
  ]) {
    await assert.rejects(load({ "items.csv": content }), { exitCode: 2, message: expected });
  }
});

test("a column of another sheet's keys is a ref, and one that only has such numbers is not", async () => {
  const { customer, order, product } = await load({
    "orders.csv":
      "Order No,Customer,Quantity,Article,Seller ID\n1,2,1,P-1,1\n2,2,2,P-2,2\n3,,1,P-1,1",
    "customers.csv": "id,name,parent\n1,Ada,\n2,Bob,1",
    "products.csv": "sku,name,customer_id\nP-1,Mug,1\nP-2,Cup,9",
  });
  const refsOf = ({ fields }) =>
    Object.entries(fields).flatMap(([name, { to, by }]) => (to ? `${name} ${to}.${by}` : []));
  const keysOf = ({ fields }) => Object.keys(fields).filter((name) => fields[name].unique);
  assert.deepEqual([order, customer, product].map(refsOf), [
    ["customer customer.customer_id", "article product.sku"],
    ["parent customer.customer_id"],
    [],
  ]);
  assert.deepEqual([order, customer, product].map(keysOf), [
    ["order_no"],
    ["customer_id"],
    ["sku"],
  ]);
  assert.match(product.reasons.customer_id, /no ref, as customers has no customer_id "9"/);
});

test("a workbook's sheets are read as they are shown", async () => {
  const styled = (value, numFmt) => ({ value, style: { numFmt } });
  const row = [
    styled(new Date("2030-01-31"), "d/m/yy"),
    styled(1200.5, '"$"#,##0.00'),
    styled(0.075, "0.0%"),
    styled(123, "00000"),
    styled(0.75, "h:mm"),
    styled(1.25, "[h]:mm"),
    { formula: "0.1+0.2", formulaResult: 0.1 + 0.2 },
    { value: 1.234 },
    { value: true },
    { value: "East" },
  ];
  const sales = {
    name: "Sales",
    rows: [
      ["Sales of 2030"],
      [],
      "day price tax shop at took sum rate paid region".split(" "),
      [],
      ["NA", 1],
    ],
    cells: new Map(row.map((cell, at) => [`3,${at}`, cell])),
    merges: [
      { startRow: 0, endRow: 0, startCol: 0, endCol: 9 },
      { startRow: 3, endRow: 4, startCol: 9, endCol: 9 },
    ],
  };
  const sheets = [
    sales,
    { name: "Empty", rows: [] },
    { name: "客户", rows: [["name"], [7], ["x"]] },
  ];
  const { sale, record } = await load({ "book.xlsx": await writeXlsx({ sheets }) });
  assert.deepEqual(sale.records, [
    {
      day: "2030-01-31",
      price: "1200.5",
      tax: "7.5",
      shop: "00123",
      at: "18:00:00",
      took: "30:00:00",
      sum: "0.3",
      rate: "1.234",
      paid: true,
      region: "East",
    },
    { price: "1", region: "East" },
  ]);
  assert.deepEqual([sale.fields.price.unit, sale.fields.tax.unit], ["$", "%"]);
  assert.deepEqual([record.title, record.records], ["客户", [{ name: "7" }, { name: "x" }]]);

  const withCell = (cell) =>
    writeXlsx({ sheets: [{ name: "Sheet1", rows: [["a"], []], cells: new Map([["1,0", cell]]) }] });
  for (const [content, expected] of [
    [await withCell({ formula: "1+1" }), /cell A2: the formula has no saved value/],
    [await withCell({ value: 2 ** 60 }), /cell A2: the number has more digits/],
    ["name\nAda", /cannot be read as a workbook/],
  ]) {
    await assert.rejects(load({ "items.xlsx": content }), { exitCode: 2, message: expected });
  }
  const { item } = await load({
    "items.xlsx": await withCell({ formula: 'IF(1,"")', formulaResult: "" }),
  });
  assert.deepEqual(item.records, []);
});
