// An apostrophe before a cell keeps a spreadsheet from running it as a formula. Text that already
// has apostrophes there gets one more, so that taking one away always gives the original.

const FORMULA = /^'*(\s*[=+\-@＝＋－＠]|[\t\r])/;
/** An empty cell is an absent value, so empty text is marked too. */
const EMPTY = /^'*$/;

export function escapeText(text: string): string {
  return FORMULA.test(text) || EMPTY.test(text) ? `'${text}` : text;
}

/** Only an export marks empty text. Anywhere else, a lone apostrophe is what someone typed. */
export function unescapeText(cell: string, isExported: boolean): string {
  const isEscaped =
    cell.startsWith("'") && (FORMULA.test(cell) || (isExported && EMPTY.test(cell)));
  return isEscaped ? cell.slice(1) : cell;
}
