// Random records and queries for fixtures/query.yaml. Few values make for many ties.
import fc from "fast-check";
import { computedNames, PRODUCTS, SIZES, TYPES } from "./query-model.ts";

export const TAGS = [
  { word: "Émile", born: "2027-01-31" },
  { word: "emile", parent_id: 1 },
  ...Array(7).fill({}),
  { word: "Zoe", born: "1999-12-01", parent_id: 2 },
  {},
];

const LONG = "printer ".repeat(45);
const texts = ["apple", "Zebra", "Apple", "éclair", "a b", "ab", "a-c", "\uff5e", "🙂", "10", "9"];
const alike = ["Éclair", "Straße", "STRASSE", "ørn", "яблоко", "Ясень", "한국"];
const integers = [0, 1, -7, 10, 9, Number.MAX_SAFE_INTEGER];
const numbers = [0, 0.1, 0.2, -0.3, 2, 1e-7, 1e-20, 123456.789, 1 / 3];

const VALUES = {
  id: [1, 7, 20, 999],
  title: [...texts, ...alike, "Printer jam", "100% 'sure'?"],
  notes: [`${LONG}a`, `${LONG}b`, `${LONG}B`, "jam", "apple printer"],
  size: SIZES,
  done: [true, false],
  count: integers,
  weight: numbers,
  price: ["0.10", "0.20", "-0.05", "12.50", "9.99", "100.00", "9999999999999.99"],
  sum_price: ["1", "2", "-1", "-2", "999999999999999"],
  due: ["2026-12-31", "2027-01-01", "0000-01-01", "2027-10-02", "2024-12-30", "9999-12-31"],
  seen: [
    "2027-01-01T00:00:00Z",
    "2027-01-01t00:00:00.000z",
    "2027-01-01T05:30:00+05:30",
    "2026-12-31T23:30:00-01:00",
    "2027-01-01T23:00:10+23:59",
    "2027-01-01T00:00:00.000001Z",
    "2026-12-31T23:59:60Z",
    "2026-12-31T23:59:59.5-00:00",
    "1969-07-20T20:17:40-00:30",
    "0000-01-01T00:00:00+01:00",
    "9999-12-31T23:59:59-01:00",
  ],
  labels: ["bug", "Bug", "ui", "a,b", "NULL", '"{x}"'],
  tag_id: [1, 2, 10],
  tags: [1, 2, 9, 10, 11],
  where: [...texts, ...alike],
  limit: [1, 2],
  total: [0.5, 1e9],
  key0: [true, false],
  constructor: ["x", "y"],
};

const names = Object.keys(TYPES);
const ofType = (...types) => names.filter((name) => types.includes(TYPES[name]));
const except = (...types) => names.filter((name) => !types.includes(TYPES[name]));
const one = (values) => fc.constantFrom(...values);
const some = (values, maxLength, minLength = 1) =>
  fc.uniqueArray(one(values), { minLength, maxLength });

/** An object in which about half of the members are absent. */
function partial(arbitraries) {
  const members = Object.entries(arbitraries).map(([name, arbitrary]) =>
    fc.option(arbitrary, { freq: 2 }).map((value) => (value === null ? [] : [[name, value]])),
  );
  return fc.tuple(...members).map((entries) => Object.fromEntries(entries.flat()));
}

function fieldValue(name) {
  if (name === "labels") return fc.array(one(VALUES.labels), { maxLength: 3 });
  return name === "tags" ? some(VALUES.tags, 3, 0) : one(VALUES[name]);
}

const writable = Object.keys(VALUES).filter((name) => name !== "id");

export const anyRecord = partial(Object.fromEntries(writable.map((n) => [n, fieldValue(n)])));

function conditionsOn(name, records) {
  const value = one(valueOrStamps(name, records));
  const bounds = { lt: value, lte: value, gt: value, gte: value };
  const equalities = { eq: value, ne: value, in: fc.array(value, { maxLength: 4 }) };
  const byType = {
    list: { has: value },
    boolean: equalities,
    text: { ...equalities, ...bounds, contains: one(["A", "ecl", "ß", "Я", "%", "MIL", "하"]) },
  };
  const operands = {
    ...(byType[TYPES[name]] ?? { ...equalities, ...bounds }),
    empty: fc.boolean(),
  };
  const condition = fc.oneof(
    ...Object.entries(operands).map(([operator, operand]) =>
      fc.tuple(fc.constant(operator), operand),
    ),
  );
  return fc.array(condition, { minLength: 1, maxLength: 2 }).map(Object.fromEntries);
}

function valueOrStamps(name, records) {
  return Object.hasOwn(VALUES, name)
    ? VALUES[name]
    : records.flatMap((record) => record[name] ?? []);
}

function sortOf(sortable) {
  const term = fc.tuple(one(["", "-"]), one(sortable)).map((parts) => parts.join(""));
  return fc.array(term, { maxLength: 3 });
}

/** Conditions on what is not written use those of `records`. */
export function anyQuery(records) {
  const entries = names.map((name) => fc.tuple(fc.constant(name), conditionsOn(name, records)));
  const where = fc
    .array(fc.oneof(...entries), { minLength: 1, maxLength: 2 })
    .map(Object.fromEntries);
  const filters = partial({
    where,
    any: fc.array(where, { minLength: 2, maxLength: 3 }),
    query: one(["", "", "a", "printer", "JAM pr", "%", "ÉCL"]),
    limit: fc.integer({ min: 3, max: 20 }),
  });

  const ofRecords = fc.tuple(sortOf(except("list")), partial({ fields: some(names, 3) }));
  const numeric = some([...ofType("integer", "number", "decimal"), ...Object.keys(PRODUCTS)], 2);
  const ordered = some(except("list", "boolean"), 2);
  const groupBy = some(names, 2).filter((by) => !(by.includes("labels") && by.includes("tags")));
  const ofGroups = partial({
    group_by: groupBy,
    sum: numeric,
    avg: numeric,
    min: ordered,
    max: ordered,
    count_distinct: some(except("list"), 2),
  })
    .filter((grouping) => Object.keys(grouping).length > 0)
    .chain((grouping) => {
      const keys = [...(grouping.group_by ?? []), ...computedNames(grouping)];
      return fc.tuple(sortOf(keys), fc.constant(grouping));
    });
  return fc
    .tuple(filters, fc.oneof(ofRecords, ofGroups))
    .map(([filter, [sort, rest]]) => ({ ...filter, sort, ...rest }));
}
