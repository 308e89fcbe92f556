// notes_search beside SQLite's own FTS5 with BM25, on XQuAD's paragraphs and questions.
import { readFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";
import { type Call, type Client, withClient } from "./client.ts";
import { medians, milliseconds, printRow } from "./compare.ts";
import { scaffoldOurs } from "./workspace.ts";

type Paragraph = { context: string; qas: { question: string }[] };
type Ranker = (question: string) => number[] | Promise<number[]>;

const TOKENIZERS = { en: "porter unicode61", zh: "trigram" };
const LARGE = 100_000;

function paragraphsOf(language: string): Paragraph[] {
  const file = path.join(process.env.SHARED_DATA ?? "", "search", `xquad.${language}.json`);
  const articles: { paragraphs: Paragraph[] }[] = JSON.parse(readFileSync(file, "utf8")).data;
  return articles.flatMap(({ paragraphs }) => paragraphs);
}

function trigramsOf(word: string): string[] {
  return [...word].slice(2).map((_, at) => [...word].slice(at, at + 3).join(""));
}

function plainIndex(texts: string[], tokenizer: string): Ranker {
  const database = new DatabaseSync(":memory:");
  database.exec(`CREATE VIRTUAL TABLE texts USING fts5(text, tokenize = '${tokenizer}')`);
  database.prepare("INSERT INTO texts SELECT value FROM json_each(?)").run(JSON.stringify(texts));
  const best = database.prepare("SELECT rowid FROM texts(?) ORDER BY rank LIMIT 10");
  return (question) => {
    const words = question.match(/[\p{L}\p{N}]+/gu) ?? [];
    const terms = new Set(tokenizer === "trigram" ? words.flatMap(trigramsOf) : words);
    const query = [...terms].map((term) => `"${term}"`).join(" OR ");
    return query ? best.all(query).map(({ rowid }) => Number(rowid)) : [];
  };
}

/** The ids follow the order of the texts. */
async function ourIndex(client: Client, texts: string[]): Promise<Ranker> {
  const create = (index: number): Call => ({
    name: "notes_create",
    arguments: { title: "-", body: texts[index] },
  });
  await client.calls(create, texts.length, 32);
  return async (query) => {
    const reply = await client.replyTo({ name: "notes_search", arguments: { query } });
    const items: { id: number }[] = JSON.parse(reply).result.structuredContent.items;
    return items.map(({ id }) => id);
  };
}

/** nDCG@10 in percent, where each question has one right answer. */
async function scoreOf(rank: Ranker, paragraphs: Paragraph[]): Promise<number> {
  const gains: number[] = [];
  for (const [index, { qas }] of paragraphs.entries()) {
    for (const { question } of qas) {
      const place = (await rank(question)).indexOf(index + 1);
      gains.push(place < 0 ? 0 : 100 / Math.log2(place + 2));
    }
  }
  return gains.reduce((sum, gain) => sum + gain) / gains.length;
}

export async function measureRecordSearch(): Promise<void> {
  for (const [language, tokenizer] of Object.entries(TOKENIZERS)) {
    const paragraphs = paragraphsOf(language);
    const texts = paragraphs.map(({ context }) => context);
    const ours = await withClient(scaffoldOurs().launch, async (client) =>
      scoreOf(await ourIndex(client, texts), paragraphs),
    );
    const plain = await scoreOf(plainIndex(texts, tokenizer), paragraphs);
    printRow(`Records, nDCG@10 on XQuAD (${language}) against FTS5`, "%", [ours, plain], {
      atLeast: 1,
    });
  }

  const sentences = paragraphsOf("en").flatMap(({ context }) => context.split(/(?<=\.) /));
  const sentence = (index: number) => sentences[index % sentences.length];
  const texts = Array.from({ length: LARGE }, (_, n) => `${sentence(n)} ${sentence(n * 7919)}`);
  await withClient(scaffoldOurs().launch, async (client) => {
    const measures = [await ourIndex(client, texts), plainIndex(texts, TOKENIZERS.en)].map(
      (rank) => () => milliseconds(() => rank("What is the name of the first one that was made?")),
    );
    const name = "Records, common words in 100,000 against FTS5";
    printRow(name, "ms", await medians(15, measures), { atMost: 2 });
  });
}
