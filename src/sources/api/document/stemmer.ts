// The stems of a text, as a server's search finds them, and the words that are related to each.
import { stemOf, wordsOf } from "../../../../lib/typescript/api/search/words.ts";
import { FILLERS, SYNONYMS } from "./vocabulary.ts";

/** An API has few distinct words, so each is stemmed once. */
export class Stemmer {
  readonly #stems = new Map<string, string>();
  readonly #fillers = new Set(wordsOf(FILLERS).map(stemOf));
  readonly #synonyms = new Map<string, string[]>();

  constructor() {
    for (const group of SYNONYMS.map((line) => this.stemsOf(line))) {
      for (const stem of group) {
        this.#synonyms.set(stem, [...(this.#synonyms.get(stem) ?? []), ...group]);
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

  /** The verb that a noun is made from, as "follow" in "follower", and the synonyms of both. */
  relativesOf(stem: string): string[] {
    const verb = /^(.{4,})(er|or|ment|e)$/.exec(stem)?.[1];
    const forms = verb ? [stem, stemOf(verb)] : [stem];
    return forms.flatMap((form) => this.#synonyms.get(form) ?? form);
  }
}
