// Name patterns. They never become regular expressions, which a pattern could keep busy for years.
import { Refusal } from "./mcp/types.ts";

const MAX_ALTERNATIVES = 64;

/** Lower case, with as many characters as before and whatever their neighbours are. */
export function fold(text: string): string {
  return text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ");
}

/** A name as the most lenient file system compares it: macOS also overlooks invisible characters. */
function comparable(name: string): string {
  return fold(name.replace(/\p{Cf}/gu, "").normalize());
}

/** Whether the items fit the pattern, in which `star` stands for any number of them. */
function fits(
  pattern: string[],
  items: string[],
  star: string,
  fitsOne: (part: string, item: string) => boolean,
): boolean {
  let part = 0;
  let item = 0;
  let retry: [part: number, item: number] | undefined;
  while (item < items.length) {
    if (pattern[part] === star) retry = [++part, item];
    else if (part < pattern.length && fitsOne(pattern[part++] ?? "", items[item] ?? "")) item++;
    else if (retry) [part, item] = [retry[0], ++retry[1]];
    else return false;
  }
  return pattern.slice(part).every((rest) => rest === star);
}

export function nameMatches(pattern: string, name: string): boolean {
  const fitsCharacter = (part: string, character: string) => part === "?" || part === character;
  return fits([...comparable(pattern)], [...comparable(name)], "*", fitsCharacter);
}

function expandBraces(glob: string): string[] {
  let globs = [""];
  for (const [index, piece] of glob.split(/\{([^{},]*,[^{}]*)\}/).entries()) {
    const options = index % 2 ? piece.split(",") : [piece];
    globs = globs.flatMap((start) => options.map((option) => start + option));
    if (globs.length > MAX_ALTERNATIVES) {
      throw new Refusal(`glob may have at most ${MAX_ALTERNATIVES} alternatives.`);
    }
  }
  return globs;
}

/** A test for a path's names. A glob without a slash looks at the last name alone. */
export function globMatcher(glob: string): (names: string[]) => boolean {
  const patterns = expandBraces(glob).map((each) =>
    each.includes("/") ? each.split("/").filter((part) => part && part !== ".") : ["**", each],
  );
  return (names) => patterns.some((pattern) => fits(pattern, names, "**", nameMatches));
}
