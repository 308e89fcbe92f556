// XQuAD's paragraphs and questions, and SQLite's own FTS5 with BM25 to compare a search with.
import { readFileSync } from "node:fs";
import path from "node:path";
import { DatabaseSync } from "node:sqlite";

type Paragraph = { context: string; qas: { question: string }[] };
/** Gives the places of the best texts, counted from 1. */
export type Ranker = (question: string) => number[] | Promise<number[]>;

export const TOKENIZERS = { en: "porter unicode61", zh: "trigram" };

export function paragraphsOf(language: string): Paragraph[] {
  const file = path.join(process.env.SHARED_DATA ?? "", "search", `xquad.${language}.json`);
  const articles: { paragraphs: Paragraph[] }[] = JSON.parse(readFileSync(file, "utf8")).data;
  return articles.flatMap(({ paragraphs }) => paragraphs);
}

function trigramsOf(word: string): string[] {
  return [...word].slice(2).map((_, at) => [...word].slice(at, at + 3).join(""));
}

export function plainIndex(texts: string[], tokenizer: string): Ranker {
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

/** nDCG@10 in percent, where each question has one right answer. */
export async function scoreOf(rank: Ranker, paragraphs: Paragraph[]): Promise<number> {
  const gains: number[] = [];
  for (const [index, { qas }] of paragraphs.entries()) {
    for (const { question } of qas) {
      const place = (await rank(question)).slice(0, 10).indexOf(index + 1);
      gains.push(place < 0 ? 0 : 100 / Math.log2(place + 2));
    }
  }
  return gains.reduce((sum, gain) => sum + gain) / gains.length;
}
