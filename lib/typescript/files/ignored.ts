// Folders that a .gitignore names come last, so that node_modules does not crowd out the rest.
import { CHUNK_BYTES, openFile } from "./open.ts";
import { type Position, resumeAt, type Step, startOf } from "./paging.ts";
import { pathMatches, splitGlob } from "./patterns.ts";
import { type Entry, locateFile, type Root, unlessRefused } from "./root.ts";
import { walk } from "./tree.ts";

interface Rule {
  /** How many names lead to the folder of its .gitignore. */
  depth: number;
  pattern: string[];
  isNegated: boolean;
}

interface Folder {
  isIgnored: boolean;
  /** The rules for what it holds. The last that matches decides. */
  rules: Rule[];
}

function readGitignore(root: Root, folderNames: string[]): string {
  const file = openFile(locateFile(root, [...folderNames, ".gitignore"].join("/")));
  try {
    return file.encoding.decode(file.read(0, CHUNK_BYTES));
  } finally {
    file.close();
  }
}

function parseRule(line: string, depth: number): Rule {
  const glob = line
    .replace(/^!/, "")
    .replace(/\/$/, "")
    // Case is ignored anyway, so [Bb]in is Bin.
    .replace(/\[(\w)\w\]/g, "$1");
  return { depth, pattern: splitGlob(glob), isNegated: line.startsWith("!") };
}

function rulesIn(root: Root, folderNames: string[]): Rule[] {
  const text = unlessRefused(() => readGitignore(root, folderNames)) ?? "";
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"))
    .map((line) => parseRule(line, folderNames.length));
}

export class IgnoredFolders {
  readonly #top: Entry;
  readonly #known = new Map<string, Folder>();

  /** `top` was asked for by name, so it never counts as ignored itself. */
  constructor(top: Entry) {
    this.#top = top;
  }

  has(names: string[]): boolean {
    return this.#folder(names).isIgnored;
  }

  hasFoundAny(): boolean {
    return [...this.#known.values()].some((folder) => folder.isIgnored);
  }

  #folder(names: string[]): Folder {
    const path = names.join("/");
    const folder = this.#known.get(path) ?? this.#examine(names);
    this.#known.set(path, folder);
    return folder;
  }

  #examine(names: string[]): Folder {
    if (names.length === 0) {
      return { isIgnored: false, rules: rulesIn(this.#top.root, names) };
    }
    const parent = this.#folder(names.slice(0, -1));
    if (parent.isIgnored) {
      return parent;
    }

    const rule = parent.rules.findLast((each) =>
      pathMatches(each.pattern, names.slice(each.depth)),
    );
    if (rule && !rule.isNegated && names.length > this.#top.names.length) {
      return { isIgnored: true, rules: [] };
    }
    return { isIgnored: false, rules: [...parent.rules, ...rulesIn(this.#top.root, names)] };
  }
}

/** One pass over the tree. It gives the files in ignored folders or the others, as `from` says. */
async function* walkOnce(
  top: Entry,
  from: Position,
  ignored: IgnoredFolders,
): AsyncGenerator<Step<Entry>> {
  const { isIgnoredPass } = from;
  const shouldEnter = (folder: Entry) => isIgnoredPass || !ignored.has(folder.names);

  for await (const entry of walk(top, from.names, shouldEnter)) {
    const isResumed = entry.path === from.names.join("/");
    const position = isResumed ? from : { ...startOf(entry), isIgnoredPass };
    if (entry.stats?.isFile() && ignored.has(entry.names.slice(0, -1)) === isIgnoredPass) {
      yield { position, item: entry };
    } else if (entry !== top) {
      yield { position };
    }
  }
}

/** Every file at or below `top`, from the cursor on. */
export async function* filesBelow(top: Entry, cursor?: string): AsyncGenerator<Step<Entry>> {
  const from = resumeAt(top, cursor);
  const ignored = new IgnoredFolders(top);
  yield* walkOnce(top, from, ignored);

  // After a cursor, an earlier page may have passed an ignored folder by.
  const mayHaveSkipped = cursor !== undefined || ignored.hasFoundAny();
  if (!from.isIgnoredPass && mayHaveSkipped) {
    yield* walkOnce(top, { ...startOf(top), isIgnoredPass: true }, ignored);
  }
}
