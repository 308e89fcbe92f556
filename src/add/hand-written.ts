// Finds the names in a project's tables by reading its source, in either language. Running the
// server would tell more, but needs its dependencies and its database.
import type { FeatureType } from "../project/added.ts";

const STRING = String.raw`"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'`;
const TOKENS = {
  ts: new RegExp(String.raw`(//.*|/\*[^]*?\*/|\x60(?:\\[^]|[^\x60\\])*\x60)|${STRING}|\w+|\S`, "g"),
  py: new RegExp(String.raw`(#.*|"""[^]*?"""|'''[^]*?''')|${STRING}|\w+|\S`, "g"),
};

const unquoted = (token: string): string => token.replace(/^["']|["']$/g, "");

/** The keys of the table whose opening brace is at `start`. */
function keysAt(tokens: string[], start: number): string[] {
  const keys: string[] = [];
  for (let at = start, depth = 0; at < tokens.length; at++) {
    const [before = "", token = "", after = ""] = [tokens[at - 1], tokens[at], tokens[at + 1]];
    if (/^[[({]$/.test(token)) depth++;
    else if (/^[\])}]$/.test(token) && --depth === 0) break;
    else if (depth === 1 && /^[{,]$/.test(before) && /^[:,}]$/.test(after)) keys.push(token);
  }
  return keys;
}

export function namesIn(
  source: string,
  extension: keyof typeof TOKENS,
  kind: FeatureType,
): string[] {
  const tokens = [...source.matchAll(TOKENS[extension])].flatMap(([token, skipped]) =>
    skipped ? [] : token,
  );
  const names = tokens.flatMap((token, at) => {
    const word = token.toLowerCase();
    if (word !== kind && word !== `${kind}s` && word !== `register${kind}`) return [];
    const rest = tokens.slice(at + 1, at + 80).join(" ");
    if (word === `register${kind}`) return /^\( (["']\w+["'])/.exec(rest)?.[1] ?? [];
    if (word === kind) {
      // @app.tool, which takes its name from an argument or from the function.
      if (tokens[at - 3] !== "@") return [];
      const [decorator = "", definition = ""] = rest.split(/(?:^| )def /);
      return /(?:^\(|\bname =) (["']\w+["'])/.exec(decorator)?.[1] ?? definition.split(" ", 1);
    }
    const opening = /^(?::|(?:: [^=;{]+ )?=) \{/.exec(rest)?.[0];
    if (opening) return keysAt(tokens, tokens.indexOf("{", at));
    return /^(?:\. (\w+)|\[ (["']\w+["']) \]) = (?!=)/.exec(rest)?.slice(1).join("") ?? [];
  });
  return names.map(unquoted);
}
