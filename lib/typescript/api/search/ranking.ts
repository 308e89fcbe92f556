// Finds operations by plain words. The generator has weighed every word, so this only adds up.
import type { Effect } from "../endpoint.ts";
import { stemsOf } from "./words.ts";

/** A shorter word is part of too many others. */
const MIN_PART_LENGTH = 4;
/** So many of the best matches bring in the operations that supply their ids. */
const SUPPLIED = 2;
/** A supplier scores this share of the match that needs it, and OWN_SHARE of its own score. */
const LIST_SHARE = 0.4;
const SEARCH_SHARE = 0.9;
const OWN_SHARE = 0.5;
/** A match that is left out is good if it has this share of the best score. */
const GOOD_SHARE = 0.9;

export interface Listing {
  name: string;
  method: string;
  path: string;
  summary: string;
}

export interface Indexed extends Listing {
  effect: Effect;
  /** The access level that it needs, if the server's is lower. */
  needs?: string;
  /** The positions of the operations that list the things whose ids it takes. */
  lists?: number[];
  /** The positions of those that find such things by a name. */
  searches?: number[];
}

export interface Ranking {
  /** The best first. */
  served: Indexed[];
  /** Those that the access level leaves out, and that match about as well as any. */
  barred: Indexed[];
}

export interface SearchIndex {
  operations: Indexed[];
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

function bestFirst(scores: Map<number, number>): [position: number, score: number][] {
  return [...scores].sort(([position, score], [other, rival]) => rival - score || position - other);
}

/** A supplier never passes the match that needs it. A search helps only if there is a name to find. */
function withSuppliers(
  scores: Map<number, number>,
  { operations }: SearchIndex,
  hasName: boolean,
): Map<number, number> {
  const raised = new Map(scores);
  const served = bestFirst(scores).filter(([position]) => !operations[position]?.needs);
  for (const [position, score] of served.slice(0, SUPPLIED)) {
    const { lists = [], searches = [] } = operations[position] ?? {};
    for (const supplier of [...lists, ...(hasName ? searches : [])]) {
      const share = lists.includes(supplier) ? LIST_SHARE : SEARCH_SHARE;
      const earned = Math.min(share * score + OWN_SHARE * (scores.get(supplier) ?? 0), score - 1);
      raised.set(supplier, Math.max(earned, raised.get(supplier) ?? 0));
    }
  }
  return raised;
}

/** An operation's exact name beats everything else. What is not visible has no part in the ranking. */
export function rank(
  query: string,
  index: SearchIndex,
  isVisible: (operation: Indexed) => boolean,
): Ranking {
  const stems = stemsOf(query);
  const matched = new Map<number, number>();
  for (const stem of stems) {
    for (const [position, weight] of weightsOf(stem, index)) {
      matched.set(position, (matched.get(position) ?? 0) + weight);
    }
  }
  const visible = (scores: Map<number, number>) => {
    const kept = [...scores].filter(([position]) => {
      const operation = index.operations[position];
      return operation && isVisible(operation);
    });
    return new Map(kept);
  };

  // A word that the API never uses is likely the name of something in it.
  const hasName = stems.some((stem) => !/^\d+$/.test(stem) && knownForms(stem, index).length === 0);
  const scores = withSuppliers(visible(matched), index, hasName);
  const named = index.operations.findIndex(({ name }) => name === query.trim());
  if (named >= 0) {
    scores.set(named, Number.MAX_SAFE_INTEGER);
  }

  const ranked = bestFirst(visible(scores));
  const least = GOOD_SHARE * (ranked[0]?.[1] ?? 0);
  const operationsOf = (entries: typeof ranked) =>
    entries.flatMap(([position]) => index.operations[position] ?? []);
  return {
    served: operationsOf(ranked).filter(({ needs }) => !needs),
    barred: operationsOf(ranked.filter(([, score]) => score >= least)).filter(({ needs }) => needs),
  };
}
