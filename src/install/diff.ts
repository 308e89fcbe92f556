import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { isRecord } from "../hosts/edit/editor.ts";
import type { Project } from "../settings/project.ts";
import { headersOf, variablesOf } from "./existing.ts";
import type { HostFile } from "./host-file.ts";

function privateValuesUnder(value: unknown): string[] {
  if (!isRecord(value)) return [];
  const own = Object.values({ ...variablesOf(value), ...headersOf(value) });
  return [...own, ...Object.values(value).flatMap(privateValuesUnder)];
}

/**
 * Only the lines that change, since their neighbours may hold other servers' secrets. A changed
 * line may hold one too, so the values of variables and headers, and passwords in URLs, are hidden.
 */
export function diffOf(
  { path, text, editor }: HostFile,
  edited: string,
  { launch }: Project,
): string {
  const ours = JSON.stringify(launch);
  const hidden = privateValuesUnder(editor.parse(text))
    .flatMap((value) => [JSON.stringify(value).slice(1, -1), value])
    // Hiding a setting as short as "1" or "true" would garble the rest of the diff.
    .filter(
      (value) =>
        value.length > 5 && !ours.includes(value) && !/^(Bearer )?\$?\{[^}]*\}$/.test(value),
    )
    .sort((a, b) => b.length - a.length);
  const patch = createTwoFilesPatch(path, path, text, edited, undefined, undefined, {
    context: 0,
    headerOptions: FILE_HEADERS_ONLY,
  });
  return patch
    .trimEnd()
    .split("\n")
    .map((line, at) =>
      at < 2 ? line : hidden.reduce((each, value) => each.replaceAll(value, "(hidden)"), line),
    )
    .join("\n")
    .replace(/(:\/\/[^\s/:@"]*:)[^\s/"]+@/g, "$1(hidden)@");
}
