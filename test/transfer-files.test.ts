// How the files of an import are read, before any store is opened.
import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import path from "node:path";
import { test } from "node:test";
import fc from "fast-check";
import { parse } from "yaml";
import { columnsOf, Headings } from "../src/cli/transfer/columns.ts";
import { Mistakes } from "../src/cli/transfer/mistakes.ts";
import { ProgressBar } from "../src/cli/transfer/progress.ts";
import { checkFiles, readSheet } from "../src/cli/transfer/read-file.ts";
import { readRecords } from "../src/cli/transfer/records.ts";
import { fromStored, toStored } from "../src/cli/transfer/stored-values.ts";
import { csvFormat, jsonLinesFormat } from "../src/cli/transfer/write-formats.ts";
import { resolveSpec } from "../src/settings/spec/resolve.ts";
import { repository, scratchFolder } from "./support/cli.ts";

const spec = parse(readFileSync(path.join(repository, "test/fixtures/transfer.yaml"), "utf8"));
const line = resolveSpec(spec).domain.entities[1];
const columns = columnsOf(line);
const folder = scratchFolder();
const STAMP = "2030-01-31T09:30:00.000Z";

/** The records of a file, by the names of their columns. It throws as the command would. */
function read(content, { name = "in.csv", skip = [], encoding, ...options } = {}) {
  const file = path.join(folder, name);
  writeFileSync(file, content);
  const mistakes = new Mistakes();
  const headings = new Headings(line, skip);
  const reading = { file, headings, mistakes, progress: new ProgressBar(false) };
  const { records } = readRecords(line, readSheet(reading, encoding), reading, options);
  mistakes.refuseIfAny();
  return records.map(({ values }) =>
    Object.fromEntries(columns.map(({ name }, position) => [name, values[position]])),
  );
}

/** The values of one column, in a file with semicolons unless `separator` says otherwise. */
function readColumn(name, cells, { separator = ";", ...options } = {}) {
  const rows = cells.map((cell) => `A-1${separator}"${cell.replaceAll('"', '""')}"`);
  const text = [`code${separator}${name}`, ...rows].join("\n");
  return read(text, options).map((record) => record[name]);
}

const zone = (timeZone) => ({
  timeZone: new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" }),
});

test("a file reads the same however a spreadsheet saved it", () => {
  const rows = ["code,note,status", 'A-1,"5 €, ""net""\nGröße",in_progress', "A-2,,open"];
  const clean = `${rows.join("\n")}\n`;
  const expected = read(clean);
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
    assert.deepEqual(read(content, options), expected, form);
  }
});

test("a file that is not a table of records gets a message with the place", () => {
  for (const [content, expected, options] of [
    ["", /there is no header.*code, note/],
    ["A-1,first\n", /there is no header/],
    ["code,notes\nA-1,x", /row 1, column notes: No field has this name. Rename it note, or add/],
    ["code,Note,NOTE\nA-1,x,y", /row 1, column NOTE: An earlier column is also note/],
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
    [Buffer.from("code\nä", "latin1"), /is not UTF-8.*--encoding windows-1252/],
    ['{"code":"A-1"}\n{"code":\n5', /row 2: The row is not valid JSON.*\n.*row 3: .*not an object/],
    ['{"code":"A-1","price":0.30000000000000004}', /price must be a decimal/, { name: "in.jsonl" }],
    [`code\n${"x\n".repeat(30)}`, /row 21, .*\nFound 30 mistakes, of which 20 are listed/],
  ]) {
    assert.throws(() => read(content, options), { exitCode: 2, message: expected });
  }
});

test("files past the limits are refused before they are read", () => {
  const [half, workbook] = ["half.csv", "book.XLSX"].map((name) => path.join(folder, name));
  writeFileSync(workbook, "");
  writeFileSync(half, "");
  truncateSync(half, 100 * 2 ** 20 + 1);
  checkFiles([half]);
  assert.throws(() => checkFiles([half, half]), /at most 200 MiB/);
  assert.throws(() => checkFiles([workbook]), /Save its sheet as "CSV UTF-8"/);
  assert.throws(() => read("{}\n".repeat(1_000_001), { name: "in.jsonl" }), /1,000,000 rows/);
});

test("cells take the forms that spreadsheets write", () => {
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
    same("tags", ["a b, c", "a b;c;", "a b\nc", "a b | c", '["a b","c"]'], ["a b", "c"]),
    same("watchers", ["1, 2", "[1,2]"], [1, 2]),
    ["note", ["'=1", "'tis", "'", " x "], ["=1", "'tis", "'", " x "]],
  ]) {
    assert.deepEqual(readColumn(name, cells, options), expected, cells.join(" "));
  }
});

test("an ambiguous or lossy cell gets a message, never a guess", () => {
  for (const [name, cells, expected, options] of [
    ["xmin", ["1,234"], /is 1234 with --decimal point, and 1.234 with --decimal comma/],
    ["xmin", ["1.234"], /ambiguous/],
    ["xmin", ["1,234", "2.5"], /ambiguous/, { separator: "," }],
    ["xmin", ["1,234", "0,5", "1,000.5"], /row 2.*ambiguous/],
    ["count", ["1.000"], /ambiguous/, { separator: "," }],
    ["xmin", ["1.5"], /not a number with a decimal comma/, { decimal: "comma" }],
    ["xmin", ["12 kg", "N/A", "1,23,4", "-", "Infinity", "1e999", "0x10"], /Found 7 mistakes/],
    ["count", ["1.23457E+11"], /may have lost digits/],
    ["count", ["1.5", "9007199254740993"], /Found 2 mistakes/],
    ["price", ["0.005"], /at most 13 digits before the point and 2 after it/],
    ["price", ["-5000.01"], /price must be at least -5000/],
    ["due", ["01/02/2030"], /is 2030-02-01 with --date-order dmy, and 2030-01-02 with/],
    ["due", ["01/02/2030", "25/02/2030", "02/25/2030"], /row 2.*ambiguous.*\nFound 1 mistake/],
    ["due", ["02/25/2030"], /not a date in the order dmy/, { dateOrder: "dmy" }],
    ["due", ["31/01/30"], /its year has two digits/],
    ["due", ["2030-02-30", "47514", "31 Foo 2030", "2030-01-31 09:00"], /Found 4 mistakes/],
    ["seen_at", ["2030-01-31 09:30"], /has no time zone. Add --time-zone/],
    ["seen_at", ["2030-10-27 02:30"], /came twice/, zone("Europe/Paris")],
    ["seen_at", ["2030-03-31 02:30"], /was skipped/, zone("Europe/Paris")],
    ["seen_at", ["2030-01-31 25:00", "2030-01-31 25:00Z"], /Found 2 mistakes/, zone("UTC")],
    ["status", ["done"], /one of: open, in_progress, closed, and is "done"/],
    ["tags", ["['a']"], /not a JSON list/],
    ["watchers", ["1, 1", "1, x"], /Found 2 mistakes/],
  ]) {
    assert.throws(() => readColumn(name, cells, options), expected, cells.join(" "));
  }
});

test("only an exported record may be older than a bound or required", () => {
  const file = (stamps) => `id,code,count,created_at,updated_at\n1,,-9000,${stamps}\n`;
  const exported = file(`${STAMP},${STAMP}`);
  assert.throws(() => read(exported), /code is required.*--allow-outdated.\n.*at least -5000/);
  assert.equal(read(exported, { allowOutdated: true })[0].count, -9000);
  assert.throws(() => read(file(","), { allowOutdated: true }), /Found 2 mistakes/);
});

test("any record comes back from either format unchanged, and no cell is a formula", () => {
  const pieces = [..."'\"=+-@＝ ,;|[]\t\r\n\u00a0\u2028\uFEFFa1😀", "Total", "code"];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((all) => all.join(""));
  const price = columns.find(({ name }) => name === "price");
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
    price: units.map((stored) => fromStored(price, stored)),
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

  const roundTrip = fc.property(fc.array(record, { minLength: 60, maxLength: 60 }), (records) => {
    const formats = { "out.csv": csvFormat(columns), "out.jsonl": jsonLinesFormat(columns) };
    for (const [name, format] of Object.entries(formats)) {
      const written = format.start + format.page(records, true);
      assert.deepEqual(read(written, { name }).map(Object.values), records);
    }
  });
  const keepsUnits = fc.property(units, (stored) => {
    assert.equal(toStored(price, fromStored(price, stored)), stored);
  });
  const isNoFormula = fc.property(text, (note) => {
    const row = csvFormat(columns).page([[note]], true);
    assert.doesNotMatch(row, /^"?(\s*[=+\-@＝]|[\t\r])/);
  });
  fc.assert(roundTrip, { seed: 15, numRuns: 8 });
  fc.assert(keepsUnits, { seed: 15, numRuns: 300 });
  fc.assert(isNoFormula, { seed: 15, numRuns: 300 });
});
