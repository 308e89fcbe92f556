// Weighs each word for each operation, so that a server's search only has to add up.
import { stemOf, wordsOf } from "../../templates/typescript/api+search/src/api/words.ts";
import type { ApiOperation } from "./catalog.ts";
import { FILLERS, LISTING_VERBS, SYNONYMS, VERBS } from "./vocabulary.ts";

/** How much a word counts, by where it stands. The subject is the last word of the path. */
const WEIGHTS = {
  subject: 1.15,
  title: 1,
  verb: 0.7,
  path: 0.6,
  choice: 0.55,
  field: 0.35,
  description: 0.3,
};
/** What another word for the same thing counts, as a share. */
const SYNONYM_SHARE = 0.8;
/** A word is worth up to this much more where it is most of a title, since less is left unsaid. */
const FOCUS_BONUS = 1.5;

type Place = keyof typeof WEIGHTS;

/** Finds the stems of texts. An API has few distinct words, so each is stemmed once. */
class Stemmer {
  readonly #stems = new Map<string, string>();
  readonly #fillers = new Set(wordsOf(FILLERS).map(stemOf));
  readonly #synonyms = new Map<string, string[]>();

  constructor() {
    for (const group of SYNONYMS.map((line) => this.stemsOf(line))) {
      for (const stem of group) {
        this.#synonyms.set(stem, [...this.synonymsOf(stem), ...group]);
      }
    }
  }

  get fillers(): string[] {
    return [...this.#fillers];
  }

  stemsOf(text: string): string[] {
    const stems = new Set<string>();
    for (const word of wordsOf(text)) {
      const stem = this.#stems.get(word) ?? stemOf(word);
      this.#stems.set(word, stem);
      stems.add(stem);
    }
    return [...stems].filter((stem) => !this.#fillers.has(stem));
  }

  synonymsOf(stem: string): string[] {
    return this.#synonyms.get(stem) ?? [];
  }
}

function fixedSegments(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "" && !segment.includes("{"));
}

function textsOf(operation: ApiOperation): Record<Place, string> {
  const { name, summary, tags, description = "", endpoint } = operation;
  const { method, path } = endpoint;
  const segments = fixedSegments(path);
  const isItem = path.endsWith("}");
  const bodyFields = Object.entries(operation.arguments.body?.properties ?? {});
  const queryFields = Object.entries(operation.arguments).filter(
    ([argument]) => endpoint.parameters?.[argument]?.in === "query",
  );
  const choices = (fields: typeof bodyFields): string =>
    fields.flatMap(([, schema]) => (schema.anyOf?.[0] ?? schema).enum ?? []).join(" ");

  // Some APIs change an item with POST.
  const verbs = method === "POST" && isItem ? VERBS.PATCH : VERBS[method];
  return {
    subject: segments.at(-1) ?? "",
    title: `${name} ${summary}`,
    verb: method === "GET" && !isItem ? `${verbs} ${LISTING_VERBS}` : verbs,
    path: [...segments, ...tags].join(" "),
    choice: choices(bodyFields),
    field: [...bodyFields, ...queryFields].map(([key]) => key).join(" "),
    description: `${description} ${choices(queryFields)}`,
  };
}

/** Plain requests mostly mean the plain operations, not those deep in the API or on their way out. */
function prominenceOf({ endpoint, deprecated }: ApiOperation): number {
  const depth = fixedSegments(endpoint.path).length;
  return (deprecated ? 0.8 : 1) * 0.95 ** depth;
}

function weighStems(operation: ApiOperation, stemmer: Stemmer): Map<string, number> {
  const texts = textsOf(operation);
  const titleLength = Math.min(
    stemmer.stemsOf(operation.name).length,
    stemmer.stemsOf(operation.summary).length,
  );
  const focus = 1 + FOCUS_BONUS / Math.max(titleLength, 2);

  const weights = new Map<string, number>();
  const raise = (stem: string, weight: number): void => {
    weights.set(stem, Math.max(weight, weights.get(stem) ?? 0));
  };
  for (const place of Object.keys(texts) as Place[]) {
    const weight = WEIGHTS[place] * focus * prominenceOf(operation);
    const hasSynonyms = place === "subject" || place === "title" || place === "path";
    for (const stem of stemmer.stemsOf(texts[place])) {
      raise(stem, weight);
      for (const synonym of hasSynonyms ? stemmer.synonymsOf(stem) : []) {
        raise(synonym, weight * SYNONYM_SHARE);
      }
    }
  }
  return weights;
}

interface Posting {
  position: number;
  weight: number;
}

/** A word that few operations have says more. One that they merely mention is not common. */
function postingsText(postings: Posting[], total: number): string {
  const spread = postings.reduce((sum, { weight }) => sum + Math.min(weight, 1), 0);
  const rarity = 1 + Math.log(1 + total / (spread + 2));
  return postings
    .map(({ position, weight }) => `${position}:${Math.round(weight * rarity * 100)}`)
    .join(" ");
}

/** The file that `search` in a project's library reads, with a line for each entry. */
export function searchIndexText(operations: ApiOperation[]): string {
  const stemmer = new Stemmer();
  // A filler is listed with no operations, or a search would look for it inside longer words.
  const index = new Map<string, Posting[]>(stemmer.fillers.map((stem) => [stem, []]));
  for (const [position, operation] of operations.entries()) {
    for (const [stem, weight] of weighStems(operation, stemmer)) {
      const postings = index.get(stem) ?? [];
      postings.push({ position, weight });
      index.set(stem, postings);
    }
  }

  const listings = operations.map(({ name, summary, endpoint: { method, path } }) =>
    JSON.stringify({ name, method, path, summary }),
  );
  const stems = [...index].map(
    ([stem, postings]) => `${JSON.stringify(stem)}:"${postingsText(postings, operations.length)}"`,
  );
  return `{"operations":[\n${listings.join(",\n")}\n],"stems":{\n${stems.join(",\n")}\n}}\n`;
}
