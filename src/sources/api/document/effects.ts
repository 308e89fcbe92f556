// What an operation does to the API's data: what its method says, unless its words say more.
import { stemOf } from "../../../../lib/typescript/api/search/words.ts";
import type { Effect } from "../../../settings/spec/domain.ts";
import type { ApiOperation, Judgement, Method } from "./catalog.ts";
import { sentenceVerbFor, type Verb, verbFor } from "./verbs.ts";

export type Described = Pick<ApiOperation, "id" | "summary" | "endpoint" | "answersCreated">;

/** A verb, and where it stands. */
interface Clue extends Verb {
  place: "name" | "path" | "summary";
}

/** From the most harmless. */
export const EFFECTS: Effect[] = ["read", "add", "change", "delete"];

const BY_METHOD: Record<Method, Effect> = {
  GET: "read",
  HEAD: "read",
  POST: "change",
  PUT: "change",
  PATCH: "change",
  DELETE: "delete",
};

/** What follows a verb in a sentence, and never the first noun of a title. */
const DETERMINER = /^(an?|the|this|all|one|your|my)$/;
/** To create one of these is to do what it is named after, as with a "purge job". */
const ERRAND = /^(job|task|request|operation|run)s?$/;

/** `deleteURLList` is three words. The verbs are English, so other letters only part them. */
function wordsOf(text: string): string[] {
  return (text.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((word) => word.toLowerCase());
}

export function byMethod(method: Method): Judgement {
  return { effect: BY_METHOD[method], reason: `Its method is ${method}` };
}

function cluesAt(place: Clue["place"], verbs: (Verb | undefined)[]): Clue[] {
  return verbs.flatMap((verb) => (verb ? { ...verb, place } : []));
}

/** The verbs after "or" and "and", as in "get or create". */
function furtherVerbs(words: string[], lookUp: typeof verbFor): (Verb | undefined)[] {
  return words.map((word, index) =>
    /^(or|and)$/.test(words[index - 1] ?? "") ? lookUp(word) : undefined,
  );
}

/** The fixed parts of the path, each as words. `/chat.delete` and `/chat?do=delete` end alike. */
function segmentsOf(path: string): string[][] {
  const parts = path.replace(/\{[^{}]*\}/g, "").split(/[/.:?=&]/);
  return parts.map(wordsOf).filter((words) => words.length > 0);
}

/** None if the id only repeats the method and the path, as the ids that tools make up do. */
function ownNameOf({ id = "", endpoint }: Described): string[] {
  const words = wordsOf(id);
  const method = endpoint.method.toLowerCase();
  if (!words.includes(method)) {
    return words;
  }
  const route = new Set([method, "by", "using", ...wordsOf(endpoint.path)].map(stemOf));
  return words.every((word) => route.has(stemOf(word))) ? [] : words;
}

/** The first verb says what is done, and later ones name its object: "create a remove token". */
function nameClues(words: string[], isRead: boolean): Clue[] {
  const verbs = words.flatMap((word) => verbFor(word) ?? []);
  // In a GET, "preview prune" reads. In a POST, "list delete" deletes a list.
  const leading = verbs.find((verb) => !verb.isAlsoNoun || (isRead && verb.effect === "read"));
  const main = leading ?? verbs.find(({ effect }) => effect !== "read") ?? verbs[0];
  const errands = words.map((word, index) =>
    main?.effect === "add" && ERRAND.test(words[index + 1] ?? "") ? verbFor(word) : undefined,
  );
  const further = [...furtherVerbs(words, verbFor), ...errands.filter((verb) => !verb?.isAlsoNoun)];
  return cluesAt("name", [main, ...further]);
}

function summaryClues({ id = "", summary, endpoint }: Described, isRead: boolean): Clue[] {
  const words = wordsOf(summary);
  const isMadeUp = summary.startsWith(`${endpoint.method} `) || words.join() === wordsOf(id).join();
  const first = isMadeUp ? undefined : sentenceVerbFor(words[0]);
  if (!first) {
    return [];
  }
  // A GET's summary may be a title, as "Delete markers" is, or only seem to act: "Run a query".
  const isNamedSo = wordsOf(`${id} ${endpoint.path}`).includes(first.word);
  const isCommand = DETERMINER.test(words[1] ?? "") && (isNamedSo || !first.isAlsoNoun);
  if (isRead && first.effect !== "read" && !isCommand) {
    return [];
  }
  const further = furtherVerbs(words.slice(0, 3), sentenceVerbFor);
  return cluesAt("summary", [{ ...first, isAlsoNoun: false }, ...further]);
}

/** The verb that a segment starts or ends with, as in `deleteUser` and `bulk-delete`. */
function verbOfSegment(words: string[]): Verb | undefined {
  const ends = [verbFor(words[0]), verbFor(words.at(-1))];
  return ends.find((verb) => verb && !verb.isAlsoNoun) ?? ends.find(Boolean);
}

/** For an operation whose name and summary have no verb of their own. */
function pathClues(segments: string[][], isRead: boolean): Clue[] {
  if (isRead && segments.at(-1)?.some((word) => verbFor(word)?.effect === "read")) {
    return [];
  }
  const verbs = segments.map(verbOfSegment);
  const telling = verbs.filter((verb, index) => !verb?.isAlsoNoun || index === verbs.length - 1);
  return cluesAt("path", telling);
}

function cluesOf(operation: Described, isRead: boolean): Clue[] {
  const name = ownNameOf(operation);
  const said = [...nameClues(name, isRead), ...summaryClues(operation, isRead)];
  const segments = segmentsOf(operation.endpoint.path);
  if (said.every(({ isAlsoNoun, effect }) => isAlsoNoun && !(isRead && effect === "read"))) {
    return [...said, ...pathClues(segments, isRead)];
  }

  // The end of the path still counts, unless those words have made it the object of their own verb.
  const last = segments.at(-1) ?? [];
  const verb = verbOfSegment(last);
  if (!verb) {
    return said;
  }
  const told = [...name, ...(isRead ? wordsOf(operation.summary) : [])].map(stemOf);
  const isRetold = told.includes(stemOf(verb.word));
  const isPhrase = last.length > 1;
  const isObject = isRead ? isPhrase || isRetold : isPhrase && (isRetold || verb.isAlsoNoun);
  return isObject ? said : [...said, ...cluesAt("path", [verb])];
}

function strongest(clues: Clue[]): Clue | undefined {
  return clues.toSorted((a, b) => EFFECTS.indexOf(b.effect) - EFFECTS.indexOf(a.effect))[0];
}

function judgementBy({ effect, place, word }: Clue): Judgement {
  return { effect, reason: `Its ${place} says "${word}"` };
}

/** A word that is also a noun needs more: `archiveNote` at `/notes/{id}/archive` is no read. */
function judgeRead(operation: Described): Judgement {
  const { id = "", endpoint } = operation;
  const [first = "", ...object] = wordsOf(id);
  const isCommand = object.length > 0 && endpoint.path.toLowerCase().endsWith(`}/${first}`);
  const clues = cluesOf(operation, true);
  const isSaidToRead = clues.some(({ effect }) => effect === "read");
  const clue = strongest(
    clues.filter(
      ({ isAlsoNoun, word }) => !isAlsoNoun || (isCommand && word === first && !isSaidToRead),
    ),
  );
  return clue && clue.effect !== "read" ? judgementBy(clue) : byMethod(endpoint.method);
}

/** Some frameworks answer every POST with 201, so the path must also name what is made. */
function onlyCreates({ answersCreated, endpoint }: Described): boolean {
  return answersCreated === true && /^[^{]*$|s\/?$/.test(endpoint.path);
}

function judgePost(operation: Described): Judgement {
  const clue = strongest(cluesOf(operation, false));
  if (clue && clue.effect !== "read") {
    return judgementBy(clue);
  }
  return !clue && onlyCreates(operation)
    ? { effect: "add", reason: "It answers 201 Created" }
    : { effect: "change", reason: "Nothing shows that this POST only creates" };
}

export function judge(operation: Described): Judgement {
  const { method } = operation.endpoint;
  if (BY_METHOD[method] === "read") {
    return judgeRead(operation);
  }
  if (method === "POST") {
    return judgePost(operation);
  }
  const clue = method === "DELETE" ? undefined : strongest(cluesOf(operation, false));
  return clue?.effect === "delete" ? judgementBy(clue) : byMethod(method);
}
