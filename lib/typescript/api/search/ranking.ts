// Finds operations by plain words. The generator has weighed every word, so this only adds up.
import { stemsOf } from "./words.ts";

/** A shorter word is part of too many others. */
const MIN_PART_LENGTH = 4;

export interface Listing {
  name: string;
  method: string;
  path: string;
  summary: string;
}

export interface SearchIndex {
  operations: Listing[];
  /** For each stem, "position:weight" of every operation that it speaks for, between spaces. */
  stems: Record<string, string>;
}

/** The stem itself or, if the API never uses it, those that hold it. */
function knownForms(stem: string, { stems }: SearchIndex): string[] {
  if (Object.hasOwn(stems, stem)) {
    return [stem];
  }
  const isLongEnough = Buffer.byteLength(stem) >= MIN_PART_LENGTH;
  return isLongEnough ? Object.keys(stems).filter((known) => known.includes(stem)) : [];
}

/** By the position of each operation. */
function weightsOf(stem: string, index: SearchIndex): Map<number, number> {
  const weights = new Map<number, number>();
  for (const form of knownForms(stem, index)) {
    for (const entry of index.stems[form]?.match(/\S+/g) ?? []) {
      const [position = 0, weight = 0] = entry.split(":").map(Number);
      weights.set(position, Math.max(weight, weights.get(position) ?? 0));
    }
  }
  return weights;
}

/** The best first. An operation's exact name beats everything else. */
export function rank(query: string, index: SearchIndex): Listing[] {
  const scores = new Map<number, number>();
  for (const stem of stemsOf(query)) {
    for (const [position, weight] of weightsOf(stem, index)) {
      scores.set(position, (scores.get(position) ?? 0) + weight);
    }
  }

  const named = index.operations.findIndex(({ name }) => name === query.trim());
  if (named >= 0) {
    scores.set(named, Number.MAX_SAFE_INTEGER);
  }
  return [...scores]
    .sort(([position, score], [other, otherScore]) => otherScore - score || position - other)
    .flatMap(([position]) => index.operations[position] ?? []);
}
