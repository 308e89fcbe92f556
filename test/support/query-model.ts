// What a query must answer, worked out in memory from all the records of fixtures/query.yaml.

export const SIZES = ["small", "it's ?%s", "large", "huge"];
const SCALES = { price: 2, sum_price: 0 };

export const TYPES = {
  id: "id",
  title: "text",
  notes: "text",
  size: "enum",
  done: "boolean",
  count: "integer",
  weight: "number",
  price: "decimal",
  sum_price: "decimal",
  due: "date",
  seen: "datetime",
  labels: "list",
  tag_id: "id",
  tags: "list",
  where: "text",
  limit: "integer",
  total: "number",
  key0: "boolean",
  constructor: "text",
  created_at: "datetime",
  updated_at: "datetime",
};

export const memberOf = (item, name) => (Object.hasOwn(item, name) ? item[name] : undefined);

const withoutAbsent = (entries) => Object.fromEntries(entries.filter(([, v]) => v !== undefined));

function unitsOf(decimal, scale) {
  const [whole, places = ""] = String(decimal).split(".");
  return BigInt(whole + places.padEnd(scale, "0"));
}

function decimalOf(units, scale) {
  const digits = String(units < 0n ? -units : units).padStart(scale + 1, "0");
  const text = scale === 0 ? digits : `${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
  return units < 0n ? `-${text}` : text;
}

/** In nanoseconds, with room in each minute for a leap second. */
function instantOf(text) {
  const [, minute, seconds, zone] = /^(.{16}):([\d.]+)(.+)$/.exec(text.toUpperCase());
  return BigInt(Date.parse(minute + zone)) * 10n ** 7n + unitsOf(seconds, 9);
}

/** Something that `<` orders as the field's values are ordered. */
function rankOf(name, value) {
  switch (TYPES[name]) {
    case "enum":
      return SIZES.indexOf(value);
    case "decimal":
      return unitsOf(value, SCALES[name]);
    case "datetime":
      return instantOf(value);
    default:
      // UTF-8 sorts by code point, and JavaScript's own strings do not.
      return typeof value === "string" ? Buffer.from(value).toString("hex") : value;
  }
}

const order = (a, b) => (a < b ? -1 : Number(a > b));
const compare = (name, a, b) => order(rankOf(name, a), rankOf(name, b));

function holds(record, name, operator, operand) {
  const value = memberOf(record, name);
  if (operator === "empty") return operand === (value === undefined || value.length === 0);
  if (value === undefined) return operator === "ne";
  if (operator === "has") return value.includes(operand);
  if (operator === "in") return operand.some((each) => compare(name, value, each) === 0);
  const sign = compare(name, value, operand);
  const outcomes = { eq: !sign, ne: !!sign, lt: sign < 0, lte: sign <= 0, gt: sign > 0 };
  return outcomes[operator] ?? sign >= 0;
}

function matches(record, { where = {}, query = "" }) {
  const text = `${record.title ?? ""}\n${record.notes ?? ""}`.toUpperCase();
  const words = query.toUpperCase().split(" ");
  return (
    words.every((word) => text.includes(word)) &&
    Object.entries(where).every(([name, conditions]) =>
      Object.entries(conditions).every(([operator, value]) => holds(record, name, operator, value)),
    )
  );
}

/** `rank(item, name)` is undefined for an absent value, which comes last either way. */
function sorted(items, terms, rank) {
  return items.toSorted((one, other) => {
    for (const term of terms) {
      const [a, b] = [one, other].map((item) => rank(item, term.replace("-", "")));
      if (a === b) continue;
      if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
      return term.startsWith("-") ? order(b, a) : order(a, b);
    }
    return 0;
  });
}

/** A member of a group: what it shows, and what it sorts by. */
function member(name, value) {
  return { value, rank: value === undefined ? undefined : rankOf(name, value) };
}

const plain = (value) => ({ value, rank: value });
const add = (values) => values.reduce((sum, value) => sum + value, 0n);

function sumOf(name, values) {
  if (TYPES[name] === "number") {
    // The exact sum, rounded once.
    return plain(Number(add(values.map((value) => BigInt(value * 2 ** 200)))) / 2 ** 200);
  }
  const units = add(values.map((value) => unitsOf(value, SCALES[name] ?? 0)));
  if (TYPES[name] === "decimal") return { value: decimalOf(units, SCALES[name]), rank: units };
  const isSafe = Number.isSafeInteger(Number(units));
  return { value: isSafe ? Number(units) : String(units), rank: units };
}

function averageOf(name, values) {
  if (values.length === 0) return {};
  const { rank: sum } = sumOf(name, values);
  if (TYPES[name] !== "decimal") return plain(Number(sum) / values.length);
  const count = BigInt(values.length);
  const units = (2n * sum + (sum < 0n ? -count : count)) / (2n * count);
  return { value: decimalOf(units, SCALES[name]), rank: units };
}

const ascending = (name, values) => values.toSorted((a, b) => compare(name, a, b) || order(a, b));

const AGGREGATES = {
  sum: sumOf,
  avg: averageOf,
  min: (name, values) => member(name, ascending(name, values).at(0)),
  max: (name, values) => member(name, ascending(name, values).at(-1)),
};

/** Each group's records, and for each name of `group_by` the values that they have. */
function splitIntoGroups(records, names) {
  let groups = [{ records, keys: [] }];
  for (const name of names) {
    groups = groups.flatMap(({ records, keys }) => {
      const parts = new Map();
      for (const record of records) {
        const values = [...new Set([memberOf(record, name)].flat())];
        for (const value of values.length > 0 ? values : [undefined]) {
          const { rank } = member(name, value);
          if (!parts.has(rank)) parts.set(rank, { records: [], values: [] });
          parts.get(rank).records.push(record);
          parts.get(rank).values.push(value);
        }
      }
      return [...parts.values()].map((part) => ({
        records: part.records,
        keys: [...keys, [name, member(name, part.values.sort()[0])]],
      }));
    });
  }
  return groups;
}

/** The names of what a group holds beside the fields of `group_by`. */
export function computedNames(query) {
  const aggregates = Object.keys(AGGREGATES).flatMap((aggregate) =>
    (query[aggregate] ?? []).map((name) => `${aggregate}_${name}`),
  );
  return ["count", ...aggregates].map((name) =>
    query.group_by?.includes(name) ? `_${name}` : name,
  );
}

function groupsOf(matching, query) {
  const { group_by = [], sort = [] } = query;
  const groups = splitIntoGroups(matching, group_by).map(({ records, keys }) => {
    const valuesOf = (name) => records.flatMap((record) => memberOf(record, name) ?? []);
    const aggregates = Object.entries(AGGREGATES).flatMap(([aggregate, compute]) =>
      (query[aggregate] ?? []).map((name) => compute(name, valuesOf(name))),
    );
    const computed = [plain(records.length), ...aggregates];
    return new Map([...keys, ...computedNames(query).map((name, i) => [name, computed[i]])]);
  });
  return sorted(groups, [...sort, ...group_by], (group, name) => group.get(name).rank).map(
    (group) => withoutAbsent([...group].map(([name, { value }]) => [name, value])),
  );
}

/** The items of all pages, and the total. */
export function answerOf(records, query) {
  const matching = records.filter((record) => matches(record, query));
  const total = matching.length;
  if (["group_by", ...Object.keys(AGGREGATES)].some((name) => query[name]?.length)) {
    return { items: groupsOf(matching, query), total };
  }
  const rank = (record, name) => member(name, memberOf(record, name)).rank;
  const names = query.fields ? ["id", ...query.fields] : Object.keys(TYPES);
  const items = sorted(matching, [...(query.sort ?? []), "-id"], rank).map((record) =>
    withoutAbsent(names.map((name) => [name, memberOf(record, name)])),
  );
  return { items, total };
}
