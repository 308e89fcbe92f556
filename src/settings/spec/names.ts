import { snakeCase } from "change-case";

export const PYTHON_KEYWORDS = `False None True and as assert async await break class continue def
  del elif else except finally for from global if import in is lambda nonlocal not or pass raise
  return try while with yield`.split(/\s+/);

/** Latin letters that Unicode does not take apart into a base letter and an accent. */
const SPELLED_OUT: Record<string, string> = {
  ß: "ss",
  æ: "ae",
  œ: "oe",
  ø: "o",
  đ: "d",
  ð: "d",
  ł: "l",
  þ: "th",
  ı: "i",
};

/** `Due Date`, `dueDate` and `Dué-Date` give `due_date`. Letters of other scripts stay as they are. */
export function wireName(name: string): string {
  const unaccented = name.normalize("NFKD").replace(/[\p{M}'’]/gu, "");
  return snakeCase(unaccented, { locale: false }).replace(
    /./gu,
    (letter) => SPELLED_OUT[letter] ?? letter,
  );
}

/** Why a name cannot go on the wire, if it cannot. */
export function nameProblem(name: string, maxLength: number): string | undefined {
  const wire = wireName(name);
  if (!/^\w+$/.test(wire)) {
    return `has no ASCII form; give it an ASCII name and keep this one as title: ${JSON.stringify(name)}`;
  }
  if (/^\d/.test(wire)) return "starts with a digit; start it with a letter";
  if (wire.length > maxLength) return `is longer than ${maxLength} characters; shorten it`;
}

/** Names that npm or a host keeps for itself. */
const TAKEN = new Set(["node-modules", "workspace", "computer-use"]);

/** A name that npm, PyPI and every host accept, or nothing if the text has no ASCII in it. */
export function serverName(text: string): string | undefined {
  const name = (wireName(text).match(/[a-z\d]+/g) ?? []).join("-").slice(0, 40).replace(/-$/, "");
  if (TAKEN.has(name)) return `${name}-server`;
  // A name of digits alone would be read as a number in YAML and reordered in JSON.
  return /^\d/.test(name) ? `server-${name}`.slice(0, 40).replace(/-$/, "") : name || undefined;
}
