import { readFileSync, statSync } from "node:fs";
import { UsageError } from "../../system/errors.ts";

/** A user's file as text, without its byte order mark. */
export function readTextFile(file: string, maxBytes: number): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) throw new UsageError(`${file}: there is no such file.`);
  if (!stats.isFile()) throw new UsageError(`${file}: this is not a regular file.`);
  if (stats.size > maxBytes) {
    throw new UsageError(`${file}: the file is over the limit of ${maxBytes / 1024} KiB.`);
  }
  const bytes = readFileSync(file);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new UsageError(`${file}: the file is not UTF-8. Save it as UTF-8 and try again.`);
  }
}

export function placeIn(file: string, text: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return `${file}:${lines.length}:${(lines.at(-1) ?? "").length + 1}`;
}

/** The line of a syntax error, with spaces that only look like spaces named. */
export function lineAt(text: string, offset: number): string {
  const line = /[^\r\n]{0,60}$/.exec(text.slice(Math.max(0, offset - 60), offset))?.[0] ?? "";
  const rest = /^[^\r\n]{0,60}/.exec(text.slice(offset))?.[0] ?? "";
  return `\n  ${(line + rest).replace(/(?! )\p{Zs}/gu, "<not a plain space>").replace(/\p{Cc}/gu, " ")}`;
}

/** Both parsers recurse, and would overflow the stack on thousands of open brackets. */
export function withinDepth<Result>(file: string, parse: () => Result): Result {
  try {
    return parse();
  } catch (error) {
    if (error instanceof RangeError)
      throw new UsageError(`${file}: the file is nested too deeply.`);
    throw error;
  }
}
