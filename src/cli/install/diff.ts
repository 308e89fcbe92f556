import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { valueAt } from "../../hosts/edit/editor.ts";
import { headersOf, variablesOf } from "../../hosts/entry-fields.ts";
import { isSecret } from "../../project/env-file.ts";
import type { Project } from "../../settings/project.ts";
import { isObject } from "../../system/json.ts";
import type { HostFile } from "./host-file.ts";

export const HIDDEN = "(hidden)";

const REFERENCE = /^["']?(Bearer )?\$?\{[^}]*\}["']?$/;
/** A name and its value on one line, in JSON, TOML or YAML. */
const ASSIGNMENT = /(\w+)(["']?\s*[:=] *)("(?:\\.|[^"\\])*"|'[^']*'|[^\s"'{[][^\s,}]*)/g;

/** Goes by the name, which also finds a value that is too short to search for. */
function hideVariables(line: string, names: string[]): string {
  return line.replace(ASSIGNMENT, (whole, name: string, sign: string, value: string) =>
    names.includes(name) && !REFERENCE.test(value) ? `${name}${sign}"${HIDDEN}"` : whole,
  );
}

function privateValuesUnder(value: unknown): string[] {
  if (!isObject(value)) return [];
  const own = Object.values({ ...variablesOf(value), ...headersOf(value) });
  return [...own, ...Object.values(value).flatMap(privateValuesUnder)];
}

/**
 * Only the lines that change, since their neighbours may hold other servers' secrets. A changed
 * line may hold one too, so the values of variables and headers, and passwords in URLs, are hidden.
 */
export function diffOf(file: HostFile, edited: string, project: Project): string {
  const { path, text, editor, keys, entry } = file;
  const ours = JSON.stringify(project.launch);
  const variables = { ...variablesOf(entry), ...variablesOf(valueAt(editor.parse(edited), keys)) };
  const names = Object.keys(variables).filter((name) => isSecret(name, project));
  const values = privateValuesUnder(editor.parse(text))
    .flatMap((value) => [JSON.stringify(value).slice(1, -1), value])
    // Hiding a setting as short as "1" or "true" would garble the rest of the diff.
    .filter((value) => value.length > 5 && !ours.includes(value) && !REFERENCE.test(value))
    .sort((a, b) => b.length - a.length);
  const hide = (line: string): string =>
    values.reduce((each, value) => each.replaceAll(value, HIDDEN), hideVariables(line, names));

  const patch = createTwoFilesPatch(path, path, text, edited, undefined, undefined, {
    context: 0,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch
    .trimEnd()
    .split("\n")
    .map((line, at) => (at < 2 ? line : hide(line)))
    .join("\n")
    .replace(/(:\/\/[^\s/:@"]*:)[^\s/"]+@/g, `$1${HIDDEN}@`);
}
