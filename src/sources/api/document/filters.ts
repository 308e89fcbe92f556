// `--include` and `--exclude`: a tag, an operation's id or name, or a glob over `METHOD /path`.
import { routeOf } from "./catalog.ts";

export interface Filterable {
  name?: string;
  id?: string;
  tags: string[];
  method: string;
  path: string;
}

/** `*` stands for any text, slashes included. The parts between are found in order. */
function matchesGlob(glob: string, text: string): boolean {
  const [first = "", ...rest] = glob.split("*");
  const last = rest.pop();
  if (last === undefined || !text.startsWith(first)) {
    return text === glob;
  }

  let offset = first.length;
  for (const part of rest) {
    const index = text.indexOf(part, offset);
    if (index < 0) {
      return false;
    }
    offset = index + part.length;
  }
  return text.slice(offset).endsWith(last);
}

export function matchesFilter(filter: string, operation: Filterable): boolean {
  const { name, id, tags } = operation;
  const wanted = filter.trim();
  if (wanted === name || wanted === id) {
    return true;
  }
  if (tags.some((tag) => tag.toLowerCase() === wanted.toLowerCase())) {
    return true;
  }
  // A path by itself stands for every method.
  const glob = wanted.startsWith("/")
    ? `* ${wanted}`
    : wanted.replace(/^([a-z]+)\s+/i, (_, method: string) => `${method.toUpperCase()} `);
  return matchesGlob(glob, routeOf(operation));
}

/** With no `include`, all are included. `exclude` wins. */
export function passesFilters(
  operation: Filterable,
  { include = [], exclude = [] }: { include?: string[]; exclude?: string[] },
): boolean {
  const matches = (filter: string): boolean => matchesFilter(filter, operation);
  return (include.length === 0 || include.some(matches)) && !exclude.some(matches);
}

/** How many operations have each tag, the commonest first. */
export function tagCounts(operations: { tags: string[] }[]): [tag: string, count: number][] {
  const counts = new Map<string, number>();
  for (const tag of operations.flatMap(({ tags }) => tags)) {
    counts.set(tag, (counts.get(tag) ?? 0) + 1);
  }
  return [...counts].sort(([, a], [, b]) => b - a);
}
