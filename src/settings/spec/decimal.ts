// What a decimal field's values look like.
import type { Report } from "./field.ts";
import type { FieldSpec } from "./schema.ts";

/** The store keeps a whole number of the smallest unit, which JavaScript must hold exactly. */
const MAX_DIGITS = 15;

/** Zeros beyond the scale lose nothing, so they pass. */
export function decimalPattern(scale: number): string {
  const fraction = scale === 0 ? "0+" : `\\d{1,${scale}}0*`;
  return `^-?\\d{1,${MAX_DIGITS - scale}}(\\.${fraction})?$`;
}

/** The default as a record shows it, with all of its places. */
export function resolveDecimalDefault(
  { default: given, minimum = -Infinity, maximum = Infinity }: FieldSpec,
  scale: number,
  report: Report,
): string | undefined {
  if (given === undefined || given === null) return;
  const fits =
    typeof given === "number"
      ? Number(given.toFixed(scale)) === given && Math.abs(given) < 10 ** (MAX_DIGITS - scale)
      : typeof given === "string" && new RegExp(decimalPattern(scale)).test(given);
  if (!fits) {
    const digits = `${MAX_DIGITS - scale} digits before the point and ${scale} after it`;
    report(["default"], `value must be a decimal with at most ${digits}`);
    return;
  }
  const value = Number(given);
  if (value < minimum) report(["default"], `value must be at least ${minimum}`);
  if (value > maximum) report(["default"], `value must be at most ${maximum}`);
  return value.toFixed(scale);
}
