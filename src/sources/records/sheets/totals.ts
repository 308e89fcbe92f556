// Tells a row of totals from a record. Stored as one, it would double every sum.
import { shown } from "./mistakes.ts";
import { amountIn } from "./numbers.ts";
import { type Cell, isBlank } from "./sheet.ts";

/** In lower case, without accents or spaces. */
const fold = (text: string): string =>
  text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f\s]/g, "");

const labels = (list: string): Set<string> => new Set(list.split(/,\s*/).map(fold));

const LABELS = labels(`total, totals, grand total, subtotal, subtotals, sum, sum total, total sum,
  overall total, totaux, total général, sous total, somme, total general, totales, suma total,
  gran total, total geral, totais, totale, totali, totale complessivo, totale generale, subtotale,
  gesamt, gesamtsumme, gesamtergebnis, gesamtbetrag, insgesamt, summe, zwischensumme, endsumme,
  totaal, eindtotaal, subtotaal, totalt, totalsumma, i alt, hovedtotal, yhteensä, kaikki yhteensä,
  razem, ogółem, łącznie, suma końcowa, celkem, součet, celkový součet, celkom, összesen, végösszeg,
  ukupno, skupaj, iš viso, kopā, kokku, toplam, genel toplam, ara toplam, σύνολο, γενικό σύνολο,
  итого, всего, итог, общий итог, сумма, разом, всього, усього, підсумок, загалом, общо, укупно,
  合计, 总计, 小计, 共计, 总和, 总数, 总额, 汇总, 累计, 合計, 總計, 小計, 共計, 總和, 總數, 総計, 総合計, 累計, 計,
  합계, 총계, 소계, 총합, 총합계, المجموع, مجموع, الإجمالي, إجمالي, المجموع الكلي, جمع, جمع کل, کل,
  סה"כ, סך הכל, סך הכול, कुल, कुल योग, योग, एकूण, মোট, সর্বমোট, மொத்தம், మొత్తం, รวม, รวมทั้งหมด,
  รวมทั้งสิ้น, ยอดรวม, ผลรวม, tổng cộng, tổng số, jumlah, jumlah total, total keseluruhan, jumla,
  kabuuan`);

/** These are also names or ordinary words, so only the numbers beside them can tell. */
const DOUBTFUL_LABELS = labels("suma, soma, somma, summa, som, spolu, tổng, all, overall, 계, 计");

const MAX_LABEL_LENGTH = 60;
/** Such as a unit in brackets, a year or a colon. */
const TRIMMINGS = /\(.*\)|（.*）|[^\p{L}\p{M}"]/gu;

function labelIn(cell: Cell): string {
  const isShortText = typeof cell === "string" && cell.length <= MAX_LABEL_LENGTH;
  return isShortText ? fold(cell.replace("״", '"').replace(TRIMMINGS, "")) : "";
}

export class Totals {
  /** Of each column, since the first row and since the last row of totals. */
  readonly #overall: number[] = [];
  #recent: number[] = [];
  #rowsAbove = 0;
  #previous: Cell[] = [];

  /** Takes each row in turn, and says what is wrong with one that totals those above it. */
  problemWith(cells: Cell[], isLast: boolean): string | undefined {
    const amounts = cells.map(amountIn);
    const label = this.#rowsAbove > 0 ? this.#findLabel(cells, amounts, isLast) : undefined;
    if (label !== undefined) {
      this.#recent = [];
      return `${shown(label)} looks like a row of totals. Remove it or, if it is a record, move it to the top.`;
    }

    amounts.forEach((amount, index) => {
      this.#overall[index] = (this.#overall[index] ?? 0) + amount;
      this.#recent[index] = (this.#recent[index] ?? 0) + amount;
    });
    this.#rowsAbove += 1;
    this.#previous = cells;
  }

  #findLabel(cells: Cell[], amounts: number[], isLast: boolean): Cell | undefined {
    const first = cells.find((cell) => !isBlank(cell)) ?? "";
    if (isLast && LABELS.has(labelIn(first))) return first;
    if (!amounts.some((amount, index) => amount !== 0 && this.#isSum(amount, index))) return;

    return cells.find((cell, index) => {
      // A spreadsheet calls the subtotal of a group such as East "East Total".
      const group = labelIn(this.#previous[index] ?? "");
      const label = labelIn(cell);
      const isOfGroup = label.startsWith(group) && LABELS.has(label.slice(group.length));
      const isNew = label !== group;
      return isNew && (isOfGroup || LABELS.has(label) || (isLast && DOUBTFUL_LABELS.has(label)));
    });
  }

  #isSum(amount: number, index: number): boolean {
    const sums = [this.#overall[index], this.#recent[index]];
    return sums.some((sum = 0) => Math.abs(sum - amount) <= Math.abs(amount) * 1e-9);
  }
}
