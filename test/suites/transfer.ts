// Import and export on one implementation, seen through the tools of its running server.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import path from "node:path";
import { text } from "node:stream/consumers";
import { describe, test } from "node:test";
import { bin, cli, repository, scratchFolder } from "../support/cli.ts";
import { assertRan } from "../support/project.ts";
import { connect } from "../support/wire.ts";

const spec = path.join(repository, "test", "fixtures", "transfer.yaml");
export const works = ["--access", "full", "--spec", spec];

/** A new folder with these files in it. */
export function folderWith(files) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries(files)) writeFileSync(path.join(folder, name), text);
  return folder;
}

const LONG_TAG = "😀".repeat(250);

/** Leaves a gap in the ids, a forward reference, a cycle, and a default that was cleared. */
async function fillStore(wire) {
  await wire.call("people_create", { name: "=Ada()", email: "+Ada@example.com" });
  await wire.call("people_create", { name: "'-Bob" });
  await wire.call("lines_create", {
    code: "A-1",
    note: ' Straße, "quoted";\r\nsecond\tline\u2028\u2029\n',
    count: Number.MAX_SAFE_INTEGER,
    xmin: 1e20,
    price: "-0.05",
    done: false,
    due: "2030-01-02",
    seen_at: "2030-01-02T09:30:00.123456+05:30",
    site: "https://example.com/?a=1,2",
    tags: ["a, b", "{x}", "NULL", "a, b", LONG_TAG],
    owner: 2,
    watchers: [2, 1],
  });
  await wire.call("lines_create", { code: "A-2" });
  await wire.call("lines_create", { code: "A-3", xmin: 5e-324, tags: [], watchers: [] });
  await wire.call("lines_create", { code: "A-4", xmin: 1.234, price: "9999999999999.99" });
  await wire.call("lines_delete", { id: 2 });
  await wire.call("lines_update", { id: 1, part_of: 4 });
  await wire.call("lines_update", { id: 3, part_of: 3, clear: ["price", "constructor"] });
  await wire.call("lines_transition", { id: 3, status: "in_progress" });
  await wire.call("people_update", { id: 2, favourite: 1 });
}

/** The records, and what each index finds, with the number of records that each call gives. */
const QUESTIONS = [
  ["people_list", {}, 2],
  ["lines_list", {}, 3],
  ["lines_search", { query: "STRASSE second {x}" }, 1],
  ["people_search", { query: "bo" }, 1],
  ["lines_list", { tags: "a, b" }, 1],
  ["lines_list", { tags: LONG_TAG }, 1],
  ["lines_list", { watchers: 1 }, 1],
  ["lines_list", { price: "-0.05", done: false }, 1],
];

export function transferSuite(variant) {
  async function openStore(t) {
    const { dir, launch } = await variant.shared(works);
    const env = await variant.data(t);
    return {
      dir,
      env,
      wire: await connect(t, launch, { env }),
      run: (cwd, ...args) => cli([...args, "--dir", dir], { cwd, env }),
    };
  }

  describe(`import and export: ${variant.name}`, () => {
    test("an export, imported beside a running server, gives the same store", async (t) => {
      const [source, copy] = [await openStore(t), await openStore(t)];
      await fillStore(source.wire);
      const folder = scratchFolder();
      assertRan(await source.run(folder, "export", "--entity", "lines", "-o", "lines.csv"));
      const people = await source.run(folder, "export", "--entity", "person", "--format", "jsonl");
      writeFileSync(path.join(folder, "people.jsonl"), people.stdout);

      await copy.wire.result("resources/list");
      const imported = await copy.run(folder, "import", "lines.csv", "people.jsonl");
      assertRan(imported);
      assert.equal(
        imported.stdout,
        "Imported 3 lines from lines.csv.\nImported 2 people from people.jsonl.\n",
      );
      await copy.wire.notice("notifications/resources/list_changed");

      for (const [tool, args, count] of QUESTIONS) {
        const answer = await copy.wire.call(tool, args);
        assert.deepEqual(answer, await source.wire.call(tool, args));
        assert.equal(answer.items.length, count, JSON.stringify(args));
      }
      assert.equal((await copy.wire.call("lines_create", { code: "A-5" })).id, 5);
      assert.match(await copy.wire.refusal("people_delete", { id: 1 }), /by watchers \(ids 1\)/);
    });

    test("an export is the store at one moment, and holds up no writer", async (t) => {
      const { dir, env, wire, run } = await openStore(t);
      const names = Array.from({ length: 6000 }, (_, index) => `${index} `.padEnd(150, "x"));
      const folder = folderWith({ "people.csv": ["name", ...names].join("\n") });
      assertRan(await run(folder, "import", "people.csv"));

      // Nobody reads its output, so it stops part of the way through.
      const args = [bin, "export", "--entity=person", "--dir", dir];
      const exporting = spawn(process.execPath, args, { env: { ...process.env, ...env } });
      t.after(() => exporting.kill());
      await once(exporting.stdout, "readable");
      await wire.call("people_delete", { id: names.length });
      await wire.call("people_create", { name: "Late" });

      const [, ...rows] = (await text(exporting.stdout)).trimEnd().split("\n");
      assert.deepEqual(
        rows.map((row) => row.split(",")[1]),
        names,
      );
    });

    test("an upsert updates by a key and adds the rest, and refs go by their key", async (t) => {
      const { wire, run } = await openStore(t);
      const folder = folderWith({
        "first.csv":
          "number,label,fee,chip,replaces\nB1,Old,$5,1,B2\nB2,Same,NA,2,\nB3,Gone,1,3,B1",
        "next.csv": "Number,Label,Replaces\nB1,Renamed,B4\nB2,Same,\nB4,New,B2\nB3,Gone,",
        "bad.csv": "id,number,chip,replaces\n,B1,2,\n,B1,9,\n,B5,,\n9,B2,,\n,B3,3,B9\n,,7,",
      });
      const upsert = (file) =>
        run(folder, "import", file, "--entity=badge", "--upsert=number", "--json");
      assertRan(await upsert("first.csv"));
      const [first, second] = [
        await wire.call("badges_get", { id: 1 }),
        await wire.call("badges_get", { id: 2 }),
      ];
      assert.deepEqual([first.replaces, first.updated_at], [2, first.created_at]);

      const { files } = JSON.parse((await upsert("next.csv")).stdout);
      assert.deepEqual([files[0].added, files[0].updated], [1, 3]);
      assert.deepEqual(await wire.call("badges_get", { id: 2 }), second);
      assert.equal((await wire.call("badges_search", { query: "renamed" })).items[0].replaces, 4);

      const { mistakes } = JSON.parse((await upsert("bad.csv")).stdout);
      assert.deepEqual(
        mistakes.map(({ row, message }) => `${row} ${message.split(/[.,] /)[0]}`),
        [
          "2 badge 2 already has this chip",
          "3 Row 2 already has this number",
          "4 The row is a new badge",
          "5 The row updates badge 2",
          '6 There is no badge with number "B9"',
          "7 number is required",
          "7 The row is a new badge",
        ],
      );
      const { stdout } = await run(folder, "export", "--entity=badge");
      assert.deepEqual(
        stdout
          .trimEnd()
          .split("\n")
          .map((row) => row.split(",").slice(0, -2).join()),
        [
          "id,number,label,fee,chip,replaces",
          "1,B1,Renamed,5.00,1,B4",
          "2,B2,Same,,2,",
          "3,B3,Gone,1.00,3,",
          "4,B4,New,,,B2",
        ],
      );
    });

    test("each mistake has its row and column, and no row is stored", async (t) => {
      const { wire, run } = await openStore(t);
      await wire.call("people_create", { name: "Ada", email: "Ada@example.com" });
      await wire.call("lines_create", { code: "A-1", owner: 1, due: "2030-01-31" });
      await wire.call("lines_create", { code: "A-2" });
      await wire.call("lines_delete", { id: 2 });
      const header = "ID,Code,Owner,Due,Watchers,Part of";
      const bad = [",B-1,,,,", "1,b-2,,,,", "", ',A-1,7,,"1, 8",', ",B-1,1,2030-01-31,,2"];
      const folder = folderWith({
        "people.csv": "name,email\nBob,\nEve,ADA@example.com\n",
        "lines.csv": [header, ...bad].join("\n"),
        "good.csv": `${header}\n,B-1,1,2030-02-01,1,1\n,B-2,1,,,\n`,
      });

      const refused = await run(folder, "import", "people.csv", "lines.csv", "--json");
      assert.equal(refused.status, 2);
      const { mistakes, mistakeCount } = JSON.parse(refused.stdout);
      assert.deepEqual(
        mistakes.map(({ file, row, column, message }) => [
          file,
          row,
          column,
          message.split(/[.,] /)[0],
        ]),
        [
          ["lines.csv", 3, "Code", "code must match the pattern ^[A-Z]-\\d+$"],
          ["lines.csv", 3, "ID", "line 1 already exists"],
          ["lines.csv", 5, "Code", "line 1 already has this code"],
          ["lines.csv", 5, "Owner", "There is no person with id 7"],
          ["lines.csv", 5, "Watchers", "There is no person with id 8"],
          ["lines.csv", 6, "Code", "Row 2 already has this code"],
          ["lines.csv", 6, "Owner and Due", "line 1 already has this owner and due"],
          ["lines.csv", 6, "Part of", "There is no line with id 2"],
          ["people.csv", 3, "email", "person 1 already has this email"],
        ],
      );
      assert.equal(mistakeCount, 9);
      assert.match(refused.stderr, /^lines.csv, row 3, column Code: code must match/);
      assert.equal((await wire.call("people_list")).items.length, 1);

      const dryRun = await run(
        folder,
        "import",
        "good.csv",
        "--entity=line",
        "--dry-run",
        "--json",
      );
      assert.deepEqual(JSON.parse(dryRun.stdout), {
        dryRun: true,
        count: 2,
        files: [{ file: "good.csv", entity: "line", count: 2, skippedRows: 0 }],
      });
      assert.equal((await wire.call("lines_list")).items.length, 1);

      // New rows get the defaults, and never the id of a deleted record.
      assertRan(await run(folder, "import", "good.csv", "--entity=line"));
      const { created_at, updated_at, ...last } = await wire.call("lines_get", { id: 4 });
      assert.deepEqual(last, {
        id: 4,
        code: "B-2",
        owner: 1,
        constructor: "none",
        price: "1.50",
        status: "open",
        added_by: userInfo().username,
      });
      assert.ok(Math.abs(Date.now() - Date.parse(created_at)) < 120_000, created_at);
      assert.equal(updated_at, created_at);
    });
  });
}
