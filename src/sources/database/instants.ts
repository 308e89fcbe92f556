// Makes a saved query on SQLite compare a `datetime` argument as a time. SQLite would compare texts,
// whatever their forms and offsets, so both sides go through the library's function instant().
import type { Token } from "./sql.ts";

/** `text` takes the place of the SQL from `start` to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

/** The indexes of its first and last token. */
type Span = [number, number];

const DATE_FUNCTION = /^(DATE|TIME|DATETIME|JULIANDAY|UNIXEPOCH|STRFTIME|TIMEDIFF|INSTANT)$/;
const COMPARISON = /^(<|>|=|!|IS|BETWEEN)$/;
/** What ends a condition, or a value in a list. */
const BOUNDARY =
  /^([,;]|AND|OR|SELECT|DISTINCT|FROM|AS|WHERE|ON|HAVING|CASE|WHEN|THEN|ELSE|END|SET|VALUES|GROUP|ORDER|BY|ASC|DESC|LIMIT|WINDOW|UNION|EXCEPT|INTERSECT|RETURNING|DO|JOIN|LEFT|RIGHT|FULL|INNER|CROSS|NATURAL)$/;
const CLAUSE = /^(SELECT|WHERE|ON|HAVING|WHEN|THEN|ELSE|SET|VALUES|BY|RETURNING)$/;

/** The indexes of the tokens that stand in the same parentheses as this one, and in no further ones. */
function levelOf(tokens: Token[], index: number): { opening: number; members: number[] } {
  const levels = [{ opening: -1, members: [] as number[] }];
  let found = levels[0];
  for (const [at, { text }] of tokens.entries()) {
    if (text === ")" && levels.length > 1) levels.pop();
    levels.at(-1)?.members.push(at);
    if (at === index) found = levels.at(-1);
    if (text === "(") levels.push({ opening: at, members: [] });
  }
  return found ?? { opening: -1, members: [] };
}

/** Those of a level's members that make up the condition or value which holds `index`. */
function phraseAround(tokens: Token[], members: number[], index: number): number[] {
  let phrase: number[] = [];
  let awaitsAnd = false;
  for (const at of members) {
    const word = tokens[at]?.word ?? "";
    if (BOUNDARY.test(word) && !(word === "AND" && awaitsAnd)) {
      if (at > index) break;
      phrase = [];
    } else if (phrase.length > 0 || word !== "NOT") {
      phrase.push(at);
    }
    awaitsAnd = word === "BETWEEN" || (awaitsAnd && word !== "AND");
  }
  return phrase;
}

/** The values that a phrase compares: one if it is no comparison. */
function operandsOf(tokens: Token[], phrase: number[]): Span[] {
  const operands: Span[] = [];
  let current: Span | undefined;
  for (const at of phrase) {
    const word = tokens[at]?.word ?? "";
    if (COMPARISON.test(word) || word === "NOT" || word === "AND") {
      current = undefined;
    } else if (current) {
      current[1] = at;
    } else {
      current = [at, at];
      operands.push(current);
    }
  }
  return operands;
}

/** The operands to read as times, or undefined if the argument is tested in a way that is not understood. */
function comparedWith(tokens: Token[], index: number): Span[] | undefined {
  const { opening, members } = levelOf(tokens, index);
  const phrase = phraseAround(tokens, members, index);
  const wordAt = (at: number | undefined): string => tokens[at ?? -1]?.word ?? "";
  const clause = wordAt(members.findLast((at) => at < index && CLAUSE.test(wordAt(at))));

  const operands = operandsOf(tokens, phrase);
  const isAssignment = clause === "SET" && operands.length === 2;
  if (operands.length > 1 && !isAssignment) {
    return operands;
  }
  if (clause) {
    const isTested = !isAssignment && phrase.some((at) => COMPARISON.test(wordAt(at)));
    const isInSubquery = clause === "SELECT" && opening !== -1;
    return isTested || isInSubquery || /^(WHERE|ON|HAVING|WHEN)$/.test(clause) ? undefined : [];
  }
  // It is an argument of a function, or is in parentheses, so what holds those decides.
  const isConverted = opening === -1 || DATE_FUNCTION.test(wordAt(opening - 1));
  return isConverted ? [] : comparedWith(tokens, opening);
}

/** `placeholders` are the indexes of the tokens that stand for a `datetime`. */
export function instantEdits(
  tokens: Token[],
  placeholders: number[],
  report: (message: string) => void,
): Edit[] {
  const operands = new Map<number, number>();
  for (const index of placeholders) {
    const compared = comparedWith(tokens, index);
    if (!compared) {
      const name = tokens[index]?.text;
      report(
        `uses ${name} where SQLite would take it for plain text; compare it with <, >, = or BETWEEN, or write datetime(${name})`,
      );
    }
    for (const [first, last] of compared ?? []) {
      operands.set(tokens[first]?.start ?? 0, tokens[last]?.end ?? 0);
    }
  }

  return [...operands].flatMap(([start, end]) => [
    { start, end: start, text: "instant(" },
    { start: end, end, text: ")" },
  ]);
}
