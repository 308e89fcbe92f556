// Which files are off limits: names that look private, and the owner's `hide`, less their `show`.
import { comparable, nameMatches, pathMatches, splitGlobs } from "./patterns.ts";

const oneOf = (patterns: string[]): RegExp => new RegExp(`^(${patterns.join("|")})$`, "s");

/** The names that start with a dot and hold only a project's settings. */
const HARMLESS = oneOf([
  "\\.git(hub|lab|lab-ci\\.yml|ignore|attributes|keep)",
  "\\.(babelrc|changeset|circleci|dockerignore|editorconfig|storybook|well-known)",
  "\\.(eslint|prettier)(ignore|rc(\\.\\w+)?)",
  "\\.(nvmrc|node-version|python-version|tool-versions|pre-commit-config\\.yaml)",
]);

const SECRET = oneOf([
  ".*\\.(env|pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|ovpn|tfstate|tfvars|kubeconfig)",
  "id_(rsa|dsa|ecdsa|ed25519).*",
  "(.*[._-])?(secrets?|credentials)\\.(ya?ml|json|toml|ini|properties|csv|xml|txt)",
  "(client_secret|service[_-]?account).*\\.json",
  "kubeconfig|htpasswd|_netrc|wp-config\\.php",
]);

const BACKUP_ENDING = /(~|\.(bak|backup|old|orig))$/;

/** The start of the name of a write in progress. */
export const DRAFT_PREFIX = ".mcp-tmp-";

function looksPrivate(name: string): boolean {
  const plain = comparable(name);
  return plain.startsWith(".")
    ? !HARMLESS.test(plain)
    : SECRET.test(plain.replace(BACKUP_ENDING, ""));
}

/** Whether the pattern, such as `.config/nvim`, spells out the folder at `depth` and leads along `names`. */
function leadsThrough(pattern: string[], names: string[], depth: number): boolean {
  const fixed = pattern.includes("**") ? pattern.slice(0, pattern.indexOf("**")) : pattern;
  if (!/^[^*?]+$/.test(fixed[depth] ?? "")) {
    return false;
  }
  if (names.length <= fixed.length) {
    return names.every((name, index) => nameMatches(fixed[index] ?? "", name));
  }
  return pathMatches([...pattern, "**"], names);
}

export class HiddenFiles {
  readonly #hide: string[][];
  readonly #show: string[][];

  constructor(hide: readonly string[] = [], show: readonly string[] = []) {
    this.#hide = hide.flatMap(splitGlobs);
    this.#show = show.flatMap(splitGlobs);
  }

  /** Whether a file can be hidden in one folder and not in another. */
  get dependsOnFolders(): boolean {
    const isOneName = (pattern: string[]) => pattern.length === 2 && pattern[0] === "**";
    return ![...this.#hide, ...this.#show].every(isOneName);
  }

  /** Whether the path, or a folder on the way to it, is off limits. */
  has(names: string[]): boolean {
    return names.some((name, depth) => {
      const path = names.slice(0, depth + 1);
      if (this.#hide.some((pattern) => pathMatches(pattern, path))) {
        return true;
      }
      const shows = (pattern: string[]) =>
        pathMatches(pattern, path) || leadsThrough(pattern, names, depth);
      return looksPrivate(name) && (name.startsWith(DRAFT_PREFIX) || !this.#show.some(shows));
    });
  }
}
