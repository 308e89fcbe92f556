// Ranked search of records: in each language, on SQLite and on PostgreSQL.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import path from "node:path";
import { describe, test } from "node:test";
import { languages } from "../support/postgres-variants.ts";
import { specFile } from "../support/project.ts";
import { provided } from "../support/provided.ts";
import { idsOf } from "../support/records.ts";
import { connect } from "../support/wire.ts";

const flags = [
  "--access",
  "full",
  "--spec",
  specFile(`
name: texts
entities:
  text:
    tools: [search, query, create_many, delete]
    fields:
      body: { type: text, search: true, maxLength: 300000 }
      tags: { type: list, search: true }
  verse:
    tools: [search, create]
    fields:
      passage: { type: string, search: true }
`),
];

for (const variant of languages.flatMap(({ sqlite, postgres }) => [sqlite, postgres])) {
  describe(variant.name, () => {
    async function open(t, bodies) {
      const { launch } = await variant.shared(flags);
      const wire = await connect(t, launch, { env: await variant.data(t) });
      const add = (texts) =>
        wire.call("texts_create_many", { items: texts.map((body) => ({ body })) });
      for (let at = 0; at < bodies.length; at += 100) await add(bodies.slice(at, at + 100));
      const search = (query, more) => wire.call("texts_search", { query, ...more });
      return { wire, add, search };
    }

    test("the best match is first, and a missing word is admitted", async (t) => {
      const filler = "Nothing more is said about it here. ".repeat(30);
      const { wire, search } = await open(t, [
        "Printer jams: the printer on floor two",
        `${filler}Émile says that the printer is offline. ${filler}`,
        "Ｒｕｎｎｉｎｇ shoes",
        "我们明天去北京开会",
        "南京的天气",
        "International shipping",
      ]);
      const cases = [
        ["printer", [1, 2]],
        ["EMILE printers", [2]],
        ["rinte", [2, 1]],
        ["runs shoe", [3]],
        ["北京", [4]],
        ["internet", []],
        ["Why is Emile's printer offline today?", [2, 1], true],
        ["谁去北京？", [4], true],
        ["hipping nowhere", [6], true],
      ];
      for (const [query, ids, partial] of cases) {
        const result = await search(query);
        const shown = partial ? idsOf(result).slice(0, ids.length) : idsOf(result);
        assert.deepEqual([shown, result.partial], [ids, partial], query);
      }

      const [{ passage, body }] = (await search("emile")).items;
      assert.match(passage, /^….{20,} Émile says that .{20,}…$/);
      assert.ok(passage.length < 200 && body.length > 2000);

      // In a query, the same words are a filter.
      const total = async (query) => (await wire.call("texts_query", { query })).total;
      assert.deepEqual([await total("emile printers"), await total("emile nowhere")], [1, 0]);

      await wire.call("verses_create", { passage: "John 3" });
      const [verse] = (await wire.call("verses_search", { query: "john" })).items;
      assert.deepEqual([verse.passage, verse._passage], ["John 3", "John 3"]);
    });

    test("pages neither repeat nor skip, while writes shift every score", async (t) => {
      const bodies = Array.from({ length: 160 }, (_, n) =>
        n % 8 === 0 ? "pineapples" : `${"apple ".repeat(1 + (n % 5))}${"pear ".repeat(n % 7)}`,
      );
      for (const query of ["apple", "apple nowhere"]) {
        const { wire, add, search } = await open(t, bodies);
        const seen = [];
        for (let cursor = ""; cursor !== undefined; ) {
          const page = await search(query, { cursor, limit: 17 });
          assert.equal(page.partial, query === "apple" ? undefined : true);
          seen.push(...idsOf(page));
          await wire.call("texts_delete", { id: seen.at(-1) });
          await add(["pear plum ".repeat(500)]);
          cursor = page.nextCursor;
        }
        assert.deepEqual(
          seen.toSorted((a, b) => a - b),
          bodies.map((_, n) => n + 1),
        );
        assert.match(await wire.refusal("texts_search", { query, cursor: "x" }), /Unknown cursor/);
      }
    });

    test("a text with more words than an index takes is stored and found", async (t) => {
      const character = (n) => String.fromCodePoint(0x4e00 + ((n * n + n * 31) % 20011));
      const body = `${Array.from({ length: 120_000 }, (_, n) => character(n)).join("")} finale`;
      const { search } = await open(t, [body]);
      assert.match((await search("finale")).items[0].passage, /finale$/);
    });

    for (const language of ["en", "zh"]) {
      test(`XQuAD in ${language}: most questions find their paragraph first`, async (t) => {
        const file = path.join(provided("SHARED_DATA"), "search", `xquad.${language}.json`);
        const paragraphs = JSON.parse(readFileSync(file, "utf8")).data.flatMap((a) => a.paragraphs);
        const { search } = await open(
          t,
          paragraphs.map(({ context }) => context),
        );
        let right = 0;
        for (const [index, { qas }] of paragraphs.entries()) {
          const { items } = await search(qas[0].question, { limit: 1 });
          right += Number(items[0]?.id === index + 1);
        }
        // PostgreSQL's ranking does not know which words are rare.
        const share = variant.name.includes("PostgreSQL") ? 0.85 : 0.9;
        assert.ok(right >= share * paragraphs.length, `${right} of ${paragraphs.length}`);
      });
    }
  });
}
