// Asks the index which files match a search best, and where.
import type { Connection } from "../data/sqlite/driver.ts";
import { isLongEnough, needlesOf, passageOf, type Search } from "../data/text.ts";
import { pageAt } from "./document-text.ts";
import { countNewlines } from "./encoding.ts";
import type { Match } from "./search.ts";

/** How many lines are looked at for each word, and how much of a long line around the match. */
const MAX_LINES = 200;
const NEARBY_LENGTH = 2000;

export interface Ranking {
  /** The best first. */
  ids: number[];
  /** No file has every word, so these have some. */
  isPartial: boolean;
}

const anyOf = (phrases: string[]): string =>
  phrases.map((phrase) => `"${phrase.replaceAll('"', '""')}"`).join(" OR ");

function selectIds(cache: Connection, query: string, ...params: string[]): number[] {
  const row = cache.prepare(`SELECT json_group_array(id) AS ids FROM (${query})`).get(...params);
  return JSON.parse(String(row?.ids));
}

function matching(cache: Connection, table: "texts" | "words", phrases: string[]): number[] {
  const query = `SELECT rowid AS id FROM ${table} WHERE text MATCH ?`;
  return phrases.length > 0 ? selectIds(cache, query, anyOf(phrases)) : [];
}

/** The first word is the longest. For the others, reading a few texts is quicker than trigrams. */
function withEveryWord(cache: Connection, { words }: Search, ids: number[]): number[] {
  const holdingPart = `SELECT rowid AS id FROM texts
    WHERE rowid IN (SELECT value FROM json_each(?)) AND instr(text, ?)`;
  let left = ids;
  for (const [at, { text, term }] of words.entries()) {
    if (left.length === 0) {
      break;
    }
    const byTerm = new Set(matching(cache, "words", term ? [term] : []));
    const others = left.filter((id) => !byTerm.has(id));
    const byPart = new Set(
      at === 0 && isLongEnough(text)
        ? matching(cache, "texts", [text])
        : selectIds(cache, holdingPart, JSON.stringify(others), text),
    );
    left = left.filter((id) => byTerm.has(id) || byPart.has(id));
  }
  return left;
}

function withSomeWord(cache: Connection, { words, terms }: Search, ids: number[]): number[] {
  const parts = words.map(({ text }) => text).filter(isLongEnough);
  const found = new Set([...matching(cache, "words", terms), ...matching(cache, "texts", parts)]);
  return ids.filter((id) => found.has(id));
}

/** `ids` are the files to choose from. Those that rank alike keep their order. */
export function rank(cache: Connection, search: Search, ids: number[]): Ranking {
  const whole = withEveryWord(cache, search, ids);
  const found = whole.length > 0 ? whole : withSomeWord(cache, search, ids);

  // A file that has only parts of words has no score. The better a match, the lower its score.
  const scores = new Map<unknown, unknown>();
  if (found.length > 1 && search.terms.length > 0) {
    const query = `SELECT rowid AS id, bm25(words) AS score FROM words
      WHERE text MATCH ? AND +rowid IN (SELECT value FROM json_each(?))`;
    const phrases = anyOf([...search.terms, ...search.hints]);
    for (const { id, score } of cache.prepare(query).all(phrases, JSON.stringify(found))) {
      scores.set(id, score);
    }
  }
  const scoreOf = (id: number): number => Number(scores.get(id) ?? 0);
  return { ids: found.sort((a, b) => scoreOf(a) - scoreOf(b)), isPartial: whole.length === 0 };
}

/** The index of a match in the line that has the most of what was searched for. */
function bestPlace(folded: string, needles: string[]): number {
  const lines = new Map<number, { score: number; place: number }>();
  for (const needle of needles.toSorted((a, b) => b.length - a.length || (a < b ? -1 : 1))) {
    let place = folded.indexOf(needle);
    for (let count = 0; place !== -1 && count < MAX_LINES; count++) {
      const end = folded.indexOf("\n", place);
      const line = lines.get(end) ?? { score: 0, place };
      lines.set(end, { ...line, score: line.score + [...needle].length ** 2 });
      place = end === -1 ? -1 : folded.indexOf(needle, end);
    }
  }
  const [best] = [...lines.values()].sort((a, b) => b.score - a.score || a.place - b.place);
  return best?.place ?? Math.max(0, folded.search(/\S/));
}

/** `text` is the file's own, and `id` its place in the index. */
export function bestMatch(
  cache: Connection,
  id: number,
  text: string,
  search: Search,
): Omit<Match, "path"> {
  const row = cache.prepare("SELECT text FROM texts WHERE rowid = ?").get(BigInt(id));
  const folded = String(row?.text ?? "");
  const place = bestPlace(folded, needlesOf(search));
  const line = countNewlines(folded.slice(0, place)) + 1;

  // Folding changes lengths, so in a long line the match is only about as far along.
  const lines = text.split("\n", line);
  const own = lines[line - 1] ?? "";
  const start = folded.lastIndexOf("\n", place) + 1;
  const length = (folded.indexOf("\n", place) + 1 || folded.length + 1) - start;
  const middle = Math.round(((place - start) / length) * own.length);
  const nearby = own.slice(Math.max(0, middle - NEARBY_LENGTH), middle + NEARBY_LENGTH);
  return { line, page: pageAt(lines, line), text: passageOf(nearby, search) };
}
