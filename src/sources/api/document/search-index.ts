// Weighs each word for each operation, so that a server's search only has to add up.

import type { Indexed } from "../../../../lib/typescript/api/search/ranking.ts";
import type { ApiOperation, Endpoint, PlainSchema } from "./catalog.ts";
import { unlessEmpty } from "./json.ts";
import { Stemmer } from "./stemmer.ts";
import { suppliersOf } from "./suppliers.ts";
import { LISTING_VERBS, VERBS } from "./vocabulary.ts";

/** How much a word counts, by where it stands. The subject is the last word of the path. */
const WEIGHTS = {
  subject: 1.4,
  title: 1,
  path: 0.6,
  choice: 0.55,
  field: 0.35,
  description: 0.3,
};
/** What a related word counts, as a share. */
const RELATED_SHARE = 0.8;
/** A verb for the method counts this much, however common the word is otherwise. */
const VERB_WEIGHT = 2.4;
/** A word is worth up to this much more where it is most of a title, since less is left unsaid. */
const FOCUS_BONUS = 1.5;

type Place = keyof typeof WEIGHTS;

function fixedSegments(path: string): string[] {
  return path.split("/").filter((segment) => segment !== "" && !segment.includes("{"));
}

/** Many APIs start each name with its tag, which says nothing about the one operation. */
function nameWithoutTag({ name, tags }: ApiOperation): string {
  const [first = "", ...rest] = name.split("_");
  return tags.some((tag) => tag.toLowerCase().startsWith(first)) ? rest.join(" ") : name;
}

/** What a field can be set to. A switch, such as `archived`, stands for its own choice. */
function choicesOf([name, schema]: [string, PlainSchema]): unknown[] {
  const { type, enum: values = [] } = schema.anyOf?.[0] ?? schema;
  return type === "boolean" ? [name] : values;
}

function textsOf(operation: ApiOperation): Record<Place, string> {
  const { summary, tags, description = "", endpoint } = operation;
  const segments = fixedSegments(endpoint.path);
  const argumentsIn = (location: string): [string, PlainSchema][] =>
    Object.entries(operation.arguments).filter(
      ([argument]) => endpoint.parameters?.[argument]?.in === location,
    );
  const bodyFields = Object.entries(operation.arguments.body?.properties ?? {});
  const queryFields = argumentsIn("query");
  const aboutItem = argumentsIn("path").at(-1)?.[1].description;

  return {
    subject: segments.at(-1) ?? "",
    title: `${nameWithoutTag(operation)} ${summary}`,
    path: [...segments, ...tags].join(" "),
    choice: bodyFields.flatMap(choicesOf).join(" "),
    field: [...bodyFields, ...queryFields].map(([key]) => key).join(" "),
    description: [description, aboutItem, ...queryFields.flatMap(choicesOf)].join(" "),
  };
}

function verbsOf({ method, path }: Endpoint): string {
  const isItem = path.endsWith("}");
  if (method === "GET" && !isItem) {
    return `${VERBS.GET} ${LISTING_VERBS}`;
  }
  // Some APIs change an item with POST.
  return method === "POST" && isItem ? VERBS.PATCH : VERBS[method];
}

/** Plain requests mostly mean the plain operations: short titles, near the top of the API. */
function prominenceOf(operation: ApiOperation, stemmer: Stemmer): number {
  const { endpoint, summary, deprecated } = operation;
  const titles = [nameWithoutTag(operation), summary];
  const titleLength = Math.min(...titles.map((title) => stemmer.stemsOf(title).length));
  const focus = 1 + FOCUS_BONUS / Math.max(titleLength, 2);
  return focus * (deprecated ? 0.8 : 1) * 0.95 ** fixedSegments(endpoint.path).length;
}

function weighStems(operation: ApiOperation, stemmer: Stemmer): Map<string, number> {
  const texts = textsOf(operation);
  const weights = new Map<string, number>();
  const raise = (stem: string, weight: number): void => {
    weights.set(stem, Math.max(weight, weights.get(stem) ?? 0));
  };

  for (const place of Object.keys(texts) as Place[]) {
    const weight = WEIGHTS[place];
    for (const stem of stemmer.stemsOf(texts[place])) {
      raise(stem, weight);
      for (const relative of place === "description" ? [] : stemmer.relativesOf(stem)) {
        raise(relative, weight * RELATED_SHARE);
      }
    }
  }

  // To delete a star is to unstar.
  if (operation.endpoint.method === "DELETE") {
    const subjects = stemmer.stemsOf(texts.subject);
    for (const stem of subjects.flatMap((subject) => stemmer.relativesOf(subject))) {
      raise(`un${stem}`, WEIGHTS.title);
    }
  }
  return weights;
}

/** A word that few operations have says more. One that they merely mention is not common. */
function raritiesOf(weighed: Map<string, number>[]): Map<string, number> {
  const spreads = new Map<string, number>();
  for (const weights of weighed) {
    for (const [stem, weight] of weights) {
      spreads.set(stem, (spreads.get(stem) ?? 0) + Math.min(weight, 1));
    }
  }
  const rarityOf = (spread: number): number => 1 + Math.log(1 + weighed.length / (spread + 8));
  return new Map([...spreads].map(([stem, spread]) => [stem, rarityOf(spread)]));
}

/** For each stem, "position:score" of every operation that it speaks for. */
function postingsOf(operations: ApiOperation[], stemmer: Stemmer): Map<string, string[]> {
  const weighed = operations.map((operation) => weighStems(operation, stemmer));
  const rarities = raritiesOf(weighed);
  // A filler is listed with no operations, or a search would look for it inside longer words.
  const index = new Map<string, string[]>(stemmer.fillers.map((stem) => [stem, []]));

  for (const [position, operation] of operations.entries()) {
    const verbs = stemmer.stemsOf(verbsOf(operation.endpoint));
    const scores = new Map(verbs.map((verb) => [verb, VERB_WEIGHT]));
    for (const [stem, weight] of weighed[position] ?? []) {
      scores.set(stem, Math.max(weight * (rarities.get(stem) ?? 0), scores.get(stem) ?? 0));
    }

    const prominence = prominenceOf(operation, stemmer);
    for (const [stem, score] of scores) {
      const postings = index.get(stem) ?? [];
      postings.push(`${position}:${Math.round(score * prominence * 100)}`);
      index.set(stem, postings);
    }
  }
  return index;
}

/**
 * The file that a project's search reads, with a line for each entry. `accessNeeded` gives the level
 * that an operation needs, if the server's is lower.
 */
export function searchIndexText(
  operations: ApiOperation[],
  accessNeeded: (operation: ApiOperation) => string | undefined,
): string {
  const stemmer = new Stemmer();
  const suppliers = suppliersOf(operations, stemmer);
  const listings = operations.map((operation, position) => {
    const { name, summary, effect, endpoint } = operation;
    const { lists = [], searches = [] } = suppliers[position] ?? {};
    const indexed: Indexed = {
      name,
      method: endpoint.method,
      path: endpoint.path,
      summary,
      effect,
      needs: accessNeeded(operation),
      lists: unlessEmpty(lists),
      searches: unlessEmpty(searches),
    };
    return JSON.stringify(indexed);
  });
  const stems = [...postingsOf(operations, stemmer)].map(
    ([stem, postings]) => `${JSON.stringify(stem)}:"${postings.join(" ")}"`,
  );
  return `{"operations":[\n${listings.join(",\n")}\n],"stems":{\n${stems.join(",\n")}\n}}\n`;
}
