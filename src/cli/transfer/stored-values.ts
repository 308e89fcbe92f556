// The values that a column holds in another form than a record shows.
import type { Field } from "../../settings/spec/domain.ts";

/** A decimal is a whole number of its smallest unit, and a list of refs holds its ids as text. */
export function toStored({ type, scale = 0 }: Field, value: unknown): unknown {
  if (value === undefined) return null;
  if (type === "decimal") {
    const [whole, places = ""] = String(value).split(".");
    return Number(whole + places.slice(0, scale).padEnd(scale, "0"));
  }
  return type === "refs" && Array.isArray(value) ? value.map(String) : value;
}

export function fromStored({ type, scale = 0 }: Field, stored: unknown): unknown {
  if (stored === null) return undefined;
  // With at most 15 digits, the quotient is off by less than half a unit.
  if (type === "decimal") return (Number(stored) / 10 ** scale).toFixed(scale);
  return type === "refs" && Array.isArray(stored) ? stored.map(Number) : stored;
}

/** What the search index holds for these values of a record's searched fields. */
export function searchTextOf(values: unknown[]): string {
  return values.flat().join("\n").toLowerCase().toUpperCase().normalize("NFC");
}
