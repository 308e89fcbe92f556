// The wizard's questions about spreadsheets. Each answer is a flag.
import { statSync } from "node:fs";
import type { SheetFlags } from "../../../settings/sheet-flags.ts";
import { typedPath } from "../../../system/disk/files.ts";
import { UsageError } from "../../../system/errors.ts";
import { askText, choose } from "../../../system/terminal/ask.ts";
import { offsetFormat } from "../sheets/dates.ts";
import { WrongEncoding } from "../sheets/text.ts";
import type { Convention } from "../sheets/unreadable.ts";
import { Ambiguity, inferSpec } from "./index.ts";

export async function askFiles(earlier: string[] = []): Promise<{ from: string[] }> {
  const isFirst = earlier.length === 0;
  const message = isFirst ? "Its CSV or .xlsx file" : "Another file, or Enter to go on";
  const typed = await askText(message, (text) => {
    const isThere = statSync(typedPath(text), { throwIfNoEntry: false })?.isFile();
    if ((text || isFirst) && !isThere) throw new UsageError("There is no such file.");
  });
  return typed ? askFiles([...earlier, typedPath(typed)]) : { from: earlier };
}

/** Gives a check that refuses with `advice` wherever `use` throws. */
const checkWith = (use: (name: string) => unknown, advice: string) => (name: string) => {
  try {
    use(name);
  } catch {
    throw new UsageError(advice);
  }
};

const checkZone = checkWith(offsetFormat, "Use a name such as UTC or Europe/Paris.");
const checkEncoding = checkWith(
  (name) => new TextDecoder(name),
  "Use a name such as windows-1252, gbk or shift_jis.",
);

const QUESTIONS: Record<Convention, (problem: string) => Promise<string | number>> = {
  dateOrder: (problem) =>
    choose(`${problem} What comes first?`, {
      dmy: ["The day", "31/01/30"],
      mdy: ["The month", "01/31/30"],
      ymd: ["The year", "30/01/31"],
    }),
  decimal: (problem) =>
    choose(`${problem} What comes before the fraction?`, {
      point: ["A point", "1,234.5"],
      comma: ["A comma", "1.234,5"],
    }),
  firstYear: async (problem) =>
    Number(
      await choose(`${problem} Which years can it be?`, {
        1930: ["1930 to 2029", "as Excel reads them"],
        2000: ["2000 to 2099", ""],
      }),
    ),
  timeZone: (problem) =>
    askText(
      `${problem} In which time zone is it?`,
      checkZone,
      Intl.DateTimeFormat().resolvedOptions().timeZone,
    ),
};

/** Asks until no column has two readings. */
export async function askConventions(files: string[], flags: SheetFlags): Promise<SheetFlags> {
  try {
    await inferSpec(files, flags);
    return flags;
  } catch (error) {
    if (error instanceof WrongEncoding) {
      const encoding = await askText(
        `${error.message.replace(/ Save it.*/, "")} In which encoding was it saved?`,
        checkEncoding,
      );
      return askConventions(files, { ...flags, encoding });
    }
    if (!(error instanceof Ambiguity) || !error.convention) throw error;
    const problem = error.message.replace(/ is ambiguous.*/s, " is ambiguous.");
    return askConventions(files, {
      ...flags,
      [error.convention]: await QUESTIONS[error.convention](problem),
    });
  }
}
