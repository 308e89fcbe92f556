// Name patterns. They never become regular expressions, which a pattern could keep busy for years.
import { Refusal } from "../mcp/index.ts";

const MAX_ALTERNATIVES = 64;

/** Lower case, with as many characters as before and whatever their neighbours are. */
export function foldCase(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** A name as the most lenient file system compares it: macOS also overlooks invisible characters. */
export function comparable(name: string): string {
  return foldCase(name.replace(/\p{Cf}/gu, "").normalize());
}

/** Whether the items fit the pattern, in which `wildcard` stands for any number of them. */
function sequenceMatches(
  pattern: string[],
  items: string[],
  wildcard: string,
  itemMatches: (part: string, item: string) => boolean,
): boolean {
  let partIndex = 0;
  let itemIndex = 0;
  // Where to try again, with one more item given to the last wildcard.
  let retry: { partIndex: number; itemIndex: number } | undefined;

  while (itemIndex < items.length) {
    const part = pattern[partIndex];
    if (part === wildcard) {
      partIndex++;
      retry = { partIndex, itemIndex };
    } else if (part !== undefined && itemMatches(part, items[itemIndex] ?? "")) {
      partIndex++;
      itemIndex++;
    } else if (retry) {
      retry.itemIndex++;
      partIndex = retry.partIndex;
      itemIndex = retry.itemIndex;
    } else {
      return false;
    }
  }
  return pattern.slice(partIndex).every((part) => part === wildcard);
}

/** `*` stands for any characters, and `?` for one. Case is ignored. */
export function nameMatches(pattern: string, name: string): boolean {
  return sequenceMatches(
    [...comparable(pattern)],
    [...comparable(name)],
    "*",
    (part, character) => part === "?" || part === character,
  );
}

/** Each part of the pattern matches one name, and `**` any number of them. */
export function pathMatches(pattern: string[], names: string[]): boolean {
  return sequenceMatches(pattern, names, "**", nameMatches);
}

/** A glob without a slash matches a name at any depth. */
export function splitGlob(glob: string): string[] {
  if (!glob.includes("/")) {
    return ["**", glob];
  }
  return glob.split("/").filter((part) => part !== "" && part !== ".");
}

/** `*.{md,txt}` gives `*.md` and `*.txt`. */
function expandBraces(glob: string): string[] {
  let globs = [""];
  for (const [index, piece] of glob.split(/\{([^{},]*,[^{}]*)\}/).entries()) {
    const isInBraces = index % 2 === 1;
    const options = isInBraces ? piece.split(",") : [piece];
    globs = globs.flatMap((start) => options.map((option) => start + option));
    if (globs.length > MAX_ALTERNATIVES) {
      throw new Refusal(`glob may have at most ${MAX_ALTERNATIVES} alternatives.`);
    }
  }
  return globs;
}

/** A pattern for each of the glob's alternatives. */
export function splitGlobs(glob: string): string[][] {
  return expandBraces(glob).map(splitGlob);
}

/** Gives a test for the names of a path. */
export function globMatcher(glob: string): (names: string[]) => boolean {
  const patterns = splitGlobs(glob);
  return (names) => patterns.some((pattern) => pathMatches(pattern, names));
}
