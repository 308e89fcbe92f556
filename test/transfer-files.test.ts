// How the files of an import are read, before any store is opened.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { parse } from "yaml";
import { resolveSpec } from "../src/settings/spec/resolve.ts";
import { columnsOf, Headings } from "../src/sources/records/sheets/columns.ts";
import { openFiles } from "../src/sources/records/sheets/files.ts";
import { Mistakes } from "../src/sources/records/sheets/mistakes.ts";
import { openSheet } from "../src/sources/records/sheets/open.ts";
import { Records } from "../src/sources/records/sheets/records.ts";
import { csvFormat, jsonLinesFormat } from "../src/sources/records/sheets/write-formats.ts";
import { repository, scratchFolder } from "./support/cli.ts";

const spec = parse(readFileSync(path.join(repository, "test/fixtures/transfer.yaml"), "utf8"));
const line = resolveSpec(spec).domain.entities[2];
const columns = columnsOf(line);
const folder = scratchFolder();
const STAMP = "2030-01-31T09:30:00.000Z";

/** The records of a file, by the names of their columns. It throws as the command would. */
async function read(content, { name = "in.csv", skip = [], entity = line, ...options } = {}) {
  const file = path.join(folder, name);
  writeFileSync(file, content);
  const [part] = await openFiles([file], options);
  const sheet = openSheet(part, new Headings(entity, skip), options);
  const records = new Records(sheet, columnsOf(entity), options);
  const mistakes = new Mistakes();
  const all = [];
  for await (const { rows } of records.read(mistakes, () => {}))
    all.push(...rows.map((row) => row.record));
  mistakes.refuseIfAny();
  return all;
}

const entityWith = (fields) =>
  resolveSpec({ name: "stock", entities: { item: { fields } } }).domain.entities[0];

const item = entityWith({
  name: { type: "string", required: true },
  qty: { type: "integer" },
  price: { type: "decimal" },
  note: { type: "text" },
});

/** The name of each item in a file. */
async function namesIn(content, options = {}) {
  const records = await read(content, { entity: item, ...options });
  return records.map(({ name }) => name);
}

/** The values of one column, in a file with semicolons unless `separator` says otherwise. */
async function readColumn(name, cells, { separator = ";", ...options } = {}) {
  const rows = cells.map((cell) => `A-1${separator}"${cell.replaceAll('"', '""')}"`);
  const text = [`code${separator}${name}`, ...rows].join("\n");
  return (await read(text, options)).map((record) => record[name]);
}

const zone = (timeZone) => ({ timeZone });

test("a file reads the same however a spreadsheet saved it", async () => {
  const rows = ["code,note,status", 'A-1,"5 €, ""net""\nGröße",in_progress', "A-2,,open"];
  const clean = `${rows.join("\n")}\n`;
  const expected = await read(clean);
  assert.deepEqual(
    expected.map(({ code, note, status }) => [code, note, status]),
    [
      ["A-1", '5 €, "net"\nGröße', "in_progress"],
      ["A-2", undefined, "open"],
    ],
  );

  const separated = (separator) => clean.replace(/,(?! )/g, separator);
  const forms = {
    semicolons: [separated(";")],
    tabs: [separated("\t")],
    pipes: [separated("|")],
    "spaces around cells": [separated(" , ")],
    "a byte order mark and CRLF": [`\uFEFF${clean.replaceAll("\n", "\r\n")}`],
    "lone CRs": [clean.replaceAll("\n", "\r")],
    "UTF-16": [Buffer.from(`\uFEFF${separated("\t")}`, "utf16le")],
    "windows-1252": [
      Buffer.from(clean.replace("€", "\x80"), "latin1"),
      { encoding: "windows-1252" },
    ],
    "a byte order mark against --encoding": [`\uFEFF${clean}`, { encoding: "windows-1252" }],
    "other cases": [
      clean.replace("code,note", "CODE, Note ").replace("in_progress", "In Progress"),
    ],
    "empty rows": [rows.join("\n\n,,\n  \n")],
    "a title": [`sep=;\n"Größen; by ""code""\n2030"\nNote;draft\n;;\n${separated(";")}`],
    "empty columns": [rows.map((row) => `,${row},,`).join("\n")],
    "skipped columns": [
      rows.map((row, index) => `${index || ""},${row},Shelf No`).join("\n"),
      { skip: ["", "shelf_no"] },
    ],
    "JSON Lines": [
      `\uFEFF{"Code":"A-1","note":${JSON.stringify(expected[0].note)},"status":"IN-PROGRESS"}\r\n\r\n{"code":"A-2","note":null}`,
      { name: "in.jsonl" },
    ],
    "a JSON array": [JSON.stringify(expected, null, 2), { name: "in.json" }],
  };
  for (const [form, [content, options]] of Object.entries(forms)) {
    assert.deepEqual(await read(content, options), expected, form);
  }
});

test("a file that is not a table of records gets a message with the place", async () => {
  for (const [content, expected, options] of [
    ["", /there is no header.*code, note/],
    ["A-1,first\n", /there is no header/],
    ["code,notes\nA-1,x", /row 1, column notes: No field has this name. Rename it note, or add/],
    ["code,Note,NOTE\nA-1,x,y", /row 1, column NOTE: Another column is also note/],
    [
      "Title\nnote\nx\ny",
      /row 2, column code: code is required, and the header.*\nFound 1 mistake/,
    ],
    ['code,note\nA-1,"two\nlines"\n\n,x', /row 4, column code: code is required/],
    ["code,note\nA-1,x,y", /row 2: Cell 3, "y", has no heading. Put quotes/],
    ["code,note\n# comment", /row 2: The row has only 1 of the header's 2 cells/],
    ["code,note\nA-1,x\ncode,note\nA-2,y", /row 3: The row repeats the header/],
    ["note,code\nx,A-1\nTotal,A-2", /row 3: "Total" looks like a row of totals/],
    ['code,note\nA-1,x\nA-2,"open\nA-3,"y"', /row 3, column "note": a quotation mark/],
    ["code,note\nA-1,a\0b", /row 2, column note: note must be text, with no NUL/],
    [Buffer.from("code\nä", "latin1"), /is not UTF-8.* with --encoding\.$/],
    ['{"code":"A-1","xmin":1234567890123456789}', /more digits than a number keeps/],
    ['{"code":"A-1"}\n{"code":\n5', /row 2: The row is not valid JSON.*\n.*row 3: .*not an object/],
    ['{"code":"A-1","price":0.30000000000000004}', /price must be a decimal/, { name: "in.jsonl" }],
    [`code\n${"x\n".repeat(30)}`, /row 21, .*\nFound 30 mistakes, of which 20 are listed/],
  ]) {
    await assert.rejects(read(content, options), { exitCode: 2, message: expected });
  }
});

test("a row of totals is a mistake in any language, and a row that happens to be the sum is not", async () => {
  const file = (...last) => ["name,qty", "a,1", "b,2", ...last].join("\n");
  for (const label of [
    "合计",
    "合 計：",
    "합계",
    "Итого",
    "Gesamt (Stück)",
    "TOTAL 2030",
    "Total général",
    "المجموع",
    "कुल",
    "รวม",
    "Tổng cộng",
    "סה״כ",
    "Suma",
  ]) {
    await assert.rejects(
      namesIn(file(`${label},3`)),
      /row 4: .* looks like a row of totals/,
      label,
    );
  }
  for (const [content, row] of [
    [file("Subtotal,3", "c,4"), 4],
    [file("b Total,3", "c,4"), 4],
    [file("Summe,3", "Prices may change,"), 4],
    ["qty,name\n1,a\n2,b\n3,总计", 4],
  ]) {
    await assert.rejects(namesIn(content), new RegExp(`row ${row}: .*totals.*\nFound 1 mistake`));
  }
  for (const last of [["c,3"], ["Total Recall,3"], ["Suma,7"], ["Total,9", "c,1"]]) {
    assert.equal((await namesIn(file(...last))).length, 2 + last.length);
  }
});

test("--skip-column leaves out only the column that it names", async () => {
  const entity = entityWith({ tax: { type: "integer" }, name: { type: "string" } });
  const options = (heading) => ({ entity, skip: [heading] });
  assert.deepEqual(await read("Tax,Tax %\n5,20", options("Tax %")), [{ tax: 5 }]);
  assert.deepEqual(await read("Tax %,Tax\n20,5", options("tax %")), [{ tax: 5 }]);
  assert.deepEqual(await read("Tax,TAX\n5,20", options("TAX")), [{ tax: 5 }]);
  assert.deepEqual(await read("Tax,Name\n5,a", options("Tax %")), [{ tax: 5, name: "a" }]);
  assert.deepEqual(await read('{"Tax":5,"Tax %":20}', options("Tax %")), [{ tax: 5 }]);
});

test("a heading goes to the field whose title it is, even if it is ID", async () => {
  const entity = entityWith({
    tax: { type: "integer" },
    rate: { type: "integer", title: "Tax %" },
    number: { type: "integer", title: "ID" },
  });
  assert.deepEqual(await read("ID,Tax %\n7,20", { entity }), [{ number: 7, rate: 20 }]);
  assert.deepEqual(await read('{"id":7}', { entity }), [{ number: 7 }]);
  assert.deepEqual(await read("id,ID\n1,7", { entity }), [{ id: 1, number: 7 }]);

  const stored = { id: 1, created_at: STAMP, updated_at: STAMP };
  for (const format of [csvFormat, jsonLinesFormat].map((make) => make(columnsOf(entity)))) {
    const row = columnsOf(entity).map(({ name }) => stored[name]);
    assert.deepEqual(await read(format.start + format.page([row], true), { entity }), [stored]);
  }
});

test("data is never skipped as a title", async () => {
  for (const above of [
    "name,qty\na,1\nb,2",
    "name\na\n",
    "name,colour\na,red",
    "a,1,2.50",
    "a,x,y",
  ]) {
    const content = `${above}\nname,qty,price\nc,3,4`;
    await assert.rejects(namesIn(content), /row 1: this looks like data.*--header-row \d/, above);
  }
  await assert.rejects(namesIn("a\nb\nc\nname\nd"), /row 1: this looks like data/);
  await assert.rejects(namesIn("name,note\na,b\nNote,Name\nc,d"), /row 3: The row repeats/);
  assert.deepEqual(await namesIn("name,qty\na,1\nname,qty,price\nc,3,4", { headerRow: 3 }), ["c"]);
  for (const title of [
    "Stock",
    "Stock,,\nMarch 2030,,\n,,",
    "Name:,Ada\nPages:,2",
    "Printed,2030-01-31",
  ]) {
    assert.deepEqual(await namesIn(`${title}\nname,qty,price\nc,3,4`), ["c"], title);
  }
});

test("rows that two stray quotes join are a mistake, and a text of several lines is not", async () => {
  const pipes = 'name,qty\n"Big pipe,1\nElbow,2\nPipe 3",3';
  for (const content of [pipes, 'qty;name\r\n1;"Big pipe\r\n3;Pipe 3"']) {
    await assert.rejects(namesIn(content), /row 2: .*whole rows.*--trust-quotes/);
  }
  assert.deepEqual(await namesIn(pipes, { trustQuotes: true }), ["Big pipe,1\nElbow,2\nPipe 3"]);
  assert.deepEqual(await namesIn('name,note\na,"Dear Bob,\nHello, again\nAda"'), ["a"]);
  assert.deepEqual(await namesIn('qty,name\n1,"Pipe\nlong, grey"'), ["Pipe\nlong, grey"]);
});

test("rows, characters and JSON's items may lie across the pieces in which a file is read", async () => {
  const names = Array.from({ length: 6000 }, (_, index) => `😀\u2028é "],{\\ ${index}`);
  const lines = names.map((name) => JSON.stringify({ name }));
  const cells = names.map((name) => `"${name.replaceAll('"', '""')}"`);
  assert.deepEqual(await namesIn(["Stock", "name", ...cells].join("\r\n")), names);
  assert.deepEqual(await namesIn(lines.join("\r\n")), names);
  assert.deepEqual(await namesIn(` [${lines.join(",\n")}]\n`, { name: "in.json" }), names);
  const days = [
    ...names.map(() => "2030-01-01"),
    "01/02/2030",
    ...names.map(() => ""),
    "25/02/2030",
  ];
  const padded = days.map((day) => day.padEnd(30));
  assert.equal((await readColumn("due", padded))[names.length], "2030-02-01");
  await assert.rejects(namesIn(`name\n${cells.join("\n")}\n"open`), /row 6002, column "name"/);
  for (const broken of ['[{"name":"a"}', '[{"name":"a"}] x', '[{"name":"a"} {}]']) {
    await assert.rejects(namesIn(broken, { name: "in.json" }), /not valid JSON/);
  }
});

test("cells take the forms that spreadsheets write", async () => {
  const same = (name, cells, value, options) => [name, cells, cells.map(() => value), options];
  for (const [name, cells, expected, options] of [
    same("price", ["1234.5", "1,234.5", "1.234,5", "1\u202f234,5", "1'234.5", "1234,5"], "1234.5"),
    same("count", ["-1200", "−1200", "(1200)", "1200-", "-1200.00", "-1 200"], -1200),
    ["count", ["1,234", "12,34,567"], [1234, 1234567]],
    ["xmin", ["1,234", "0,5", "1,5E+3"], [1.234, 0.5, 1500]],
    ["xmin", ["1.234", "1.000,5"], [1234, 1000.5]],
    ["xmin", ["1.234"], [1.234], { separator: "," }],
    ["xmin", ["1.234", "1,234"], [1234, 1.234], { decimal: "comma" }],
    same("done", ["TRUE", "Yes", "1", "WAHR"], true),
    same("done", ["False", "n", "0", "FAUX"], false),
    same("due", ["2030/1/31", "31.01.2030", "1/31/2030", "31-Jan-2030"], "2030-01-31"),
    same("due", ["January 31, 2030", "2030-01-31 00:00:00"], "2030-01-31"),
    same(
      "due",
      [
        "2030年1月31日",
        "２０３０年１月３１日(木)",
        "2030년 1월 31일",
        "2030. 1. 31.",
        "令和12年1月31日",
        "民國119年1月31日",
        "30年1月31日",
        "31-Jan-30",
        "1/31/30",
      ],
      "2030-01-31",
    ),
    ["due", ["30/01/31"], ["2030-01-31"], { dateOrder: "ymd" }],
    [
      "due",
      ["1/31/55", "1/2/29", "1/2/99"],
      ["1955-01-31", "2029-01-02", "1999-01-02"],
      { firstYear: 1930 },
    ],
    same(
      "seen_at",
      ["2030年1月31日 21時30分", "2030. 1. 31. 오후 9:30:00"],
      "2030-01-31T21:30:00Z",
      zone("UTC"),
    ),
    ["due", ["01/02/2030", "25/02/2030"], ["2030-02-01", "2030-02-25"]],
    ["due", ["01/02/2030", "02/25/2030"], ["2030-01-02", "2030-02-25"]],
    ["due", ["01/02/2030"], ["2030-01-02"], { dateOrder: "mdy" }],
    same(
      "seen_at",
      ["2030-01-31 21:30+0100", "1/31/2030 9:30 PM +01"],
      "2030-01-31T21:30:00+01:00",
    ),
    same("seen_at", ["2030-01-31 12:00 AM", "2030-01-31"], "2030-01-31T00:00:00Z", zone("UTC")),
    [
      "seen_at",
      ["2030-03-31 01:59", "2030-03-31 03:00"],
      ["2030-03-31T01:59:00+01:00", "2030-03-31T03:00:00+02:00"],
      zone("Europe/Paris"),
    ],
    ...["a b, c", "a b;c;", "a b\nc", "a b | c"].map((cell) =>
      same("tags", [cell, '["a b","c"]'], ["a b", "c"]),
    ),
    ["tags", ["Smith, Ada", "a;b"], [["Smith, Ada"], ["a", "b"]]],
    ["count", ["1.2E+3", "1e5", "1.23456789012E+11", "-50E-1"], [1200, 100000, 123456789012, -5]],
    ["price", ["1.25E+1", "5E-2"], ["12.5", "0.05"]],
    ["xmin", ["100000000000000000000", "0.10000000000000001"], [1e20, 0.1]],
    same("watchers", ["1, 2", "[1,2]"], [1, 2]),
    ["note", ["'=1", "'tis", "'", " x "], ["=1", "'tis", "'", " x "]],
  ]) {
    assert.deepEqual(await readColumn(name, cells, options), expected, cells.join(" "));
  }
});

test("an ambiguous or lossy cell gets a message, never a guess", async () => {
  for (const [name, cells, expected, options] of [
    ["xmin", ["1,234"], /is 1234 with --decimal point, and 1.234 with --decimal comma/],
    ["xmin", ["1.234"], /ambiguous/],
    ["xmin", ["1,234", "2.5"], /ambiguous/, { separator: "," }],
    ["xmin", ["1,234", "0,5", "1,000.5"], /row 2.*ambiguous/],
    ["count", ["1.000"], /ambiguous/, { separator: "," }],
    ["xmin", ["1.5"], /not a number with a decimal comma/, { decimal: "comma" }],
    ["xmin", ["12 kg", "N/A", "1,23,4", "-", "Infinity", "1e999", "0x10"], /Found 7 mistakes/],
    ["count", ["1.23457E+11", "1.2E+11", "1.23457E+7"], /may have lost digits.*Found 3 mistakes/s],
    ["xmin", ["1234567890123456789", "0.12345678901234567891", "1e-999"], /Found 3 mistakes/],
    ["count", ["1.00000000000000000001", "1.25E+1"], /Found 2 mistakes/],
    ["count", ["1.5", "9007199254740993"], /Found 2 mistakes/],
    ["price", ["0.005"], /at most 13 digits before the point and 2 after it/],
    ["price", ["-5000.01"], /price must be at least -5000/],
    ["due", ["01/02/2030"], /is 2030-02-01 with --date-order dmy, and 2030-01-02 with/],
    ["due", ["01/02/2030", "25/02/2030", "02/25/2030"], /row 2.*ambiguous.*\nFound 1 mistake/],
    ["due", ["02/25/2030"], /not a date in the order dmy/, { dateOrder: "dmy" }],
    ["due", ["31/01/30"], /2030-01-31 with --date-order dmy, and 2031-01-30 with --date-order ymd/],
    ["due", ["1/31/55"], /its year is 1955 or 2055. Add --first-year/],
    ["due", ["2030-02-30", "47514", "31 Foo 2030", "2030-01-31 09:00"], /Found 4 mistakes/],
    ["seen_at", ["2030-01-31 09:30"], /has no time zone. Add --time-zone/],
    ["seen_at", ["2030-10-27 02:30"], /came twice/, zone("Europe/Paris")],
    ["seen_at", ["2030-03-31 02:30"], /was skipped/, zone("Europe/Paris")],
    ["seen_at", ["2030-01-31 25:00", "2030-01-31 25:00Z"], /Found 2 mistakes/, zone("UTC")],
    ["status", ["done"], /one of: open, in_progress, closed, and is "done"/],
    ["tags", ["['a']"], /not a JSON list/],
    ["watchers", ["1, 1", "1, x"], /Found 2 mistakes/],
  ]) {
    await assert.rejects(readColumn(name, cells, options), expected, cells.join(" "));
  }
});

test("only an exported record may be older than a bound or required", async () => {
  const file = (stamps) => `id,code,count,created_at,updated_at\n1,,-9000,${stamps}\n`;
  const exported = file(`${STAMP},${STAMP}`);
  await assert.rejects(read(exported), /code is required.*--allow-outdated.\n.*at least -5000/);
  assert.equal((await read(exported, { allowOutdated: true }))[0].count, -9000);
  await assert.rejects(read(file(","), { allowOutdated: true }), /Found 2 mistakes/);
});

test("any record comes back from either format unchanged, and no cell is a formula", async () => {
  const pieces = [
    ..."'\"=+-@＝ ,;|[]\t\r\n\u00a0\u2028\uFEFFa1😀",
    "Total",
    "code",
    `\n${",".repeat(18)}`,
  ];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(""));
  const units = fc.bigInt(-500_000n, 10n ** 15n - 1n).map(Number);
  const optional = {
    note: text,
    constructor: text,
    added_by: text,
    count: fc.maxSafeNat(),
    xmin: fc.oneof(
      fc.double({ noNaN: true, noDefaultInfinity: true }).map((number) => number + 0),
      fc.integer({ min: 1000, max: 9999 }).map((number) => number / 1000),
    ),
    price: units.map((cents) => (cents / 100).toFixed(2)),
    done: fc.boolean(),
    status: fc.constantFrom("open", "closed"),
    tags: fc.array(text, { maxLength: 3 }),
    watchers: fc.uniqueArray(fc.integer({ min: 1 }), { maxLength: 3 }),
  };
  const fixed = { id: 1, code: "A-1", created_at: STAMP, updated_at: STAMP };
  const record = fc.tuple(
    ...columns.map(({ name }) =>
      Object.hasOwn(optional, name)
        ? fc.option(optional[name], { nil: undefined })
        : fc.constant(fixed[name]),
    ),
  );

  const valuesOf = (each) =>
    columns.map(({ name }) => (Object.hasOwn(each, name) ? each[name] : undefined));
  const roundTrip = fc.asyncProperty(
    fc.array(record, { minLength: 60, maxLength: 60 }),
    async (records) => {
      const formats = { "out.csv": csvFormat(columns), "out.jsonl": jsonLinesFormat(columns) };
      for (const [name, format] of Object.entries(formats)) {
        const written = format.start + format.page(records, true);
        assert.deepEqual((await read(written, { name })).map(valuesOf), records);
      }
    },
  );
  const isNoFormula = fc.property(text, (note) => {
    const row = csvFormat(columns).page([[note]], true);
    assert.doesNotMatch(row, /^"?(\s*[=+\-@＝]|[\t\r])/);
  });
  await fc.assert(roundTrip, { seed: 15, numRuns: 8 });
  fc.assert(isNoFormula, { seed: 15, numRuns: 300 });
});
