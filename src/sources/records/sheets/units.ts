// The currency or percent sign beside a number.

const CURRENCY = String.raw`[A-Z]{0,3}\p{Sc}|[A-Z]{3}|[円元원]|kr\.?|zł|Kč|Ft|Rp|Rs\.?|RM`;
const BEFORE = new RegExp(String.raw`^([-+−(]?)(${CURRENCY})\s?([-−(]?[\d.,].*)$`, "u");
const AFTER = new RegExp(String.raw`^(.*\d)\s?(%|${CURRENCY})(\)?)$`, "u");

/** Where these are the money, a comma groups digits. */
export const POINT_CURRENCIES = /^(US\$|[$£¥₹₩円元원]|USD|GBP|JPY|CNY|INR|KRW)$/;

let codes: Set<string> | undefined;

function isUnit(unit: string): boolean {
  if (!/^[A-Z]{3}$/.test(unit)) return true;
  codes ??= new Set(Intl.supportedValuesOf("currency"));
  return codes.has(unit);
}

/** `-$5` as `-5` and `$`. */
export function splitUnit(cell: string): { number: string; unit?: string } {
  const [, start = "", unit, end = ""] = BEFORE.exec(cell) ?? AFTER.exec(cell) ?? [];
  // Without a space or a point, PEN001 is more likely a code than an amount.
  const isCode = /^[A-Za-z]+\d+$/.test(cell);
  return unit && isUnit(unit) && !isCode ? { number: start + end, unit } : { number: cell };
}

/** A number of a workbook whose format shows a unit. */
export class Amount {
  /** As the workbook has it: 0.62 for 62%. */
  readonly value: number;
  readonly unit: string;

  constructor(value: number, unit: string) {
    this.value = value;
    this.unit = unit;
  }

  /** As the sheet shows it: 62 for 62%. */
  get shown(): number {
    return this.unit === "%" ? Number((this.value * 100).toPrecision(15)) : this.value;
  }

  toString(): string {
    return this.unit === "%" ? `${this.shown}%` : `${this.shown} ${this.unit}`;
  }

  toJSON(): string {
    return this.toString();
  }
}
