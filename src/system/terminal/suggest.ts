import { closest, distance } from "fastest-levenshtein";

/** A sentence that offers the nearest name, or nothing if none is near. */
export function suggestName(typed: string, names: string[]): string {
  if (names.length === 0) {
    return "";
  }
  const wanted = typed.toLowerCase();
  const byLowerCase = new Map(names.map((name) => [name.toLowerCase(), name]));
  const candidates = [...byLowerCase.keys()];

  const nearest = closest(wanted, candidates);
  const isNear = distance(wanted, nearest) <= Math.max(2, wanted.length / 2);
  const found = isNear ? nearest : candidates.find((name) => name.includes(wanted));
  return found ? ` Did you mean ${byLowerCase.get(found)}?` : "";
}
