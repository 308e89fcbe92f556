// What a query must answer, worked out in memory from all the records of fixtures/query.yaml.

export const SIZES = ["small", "it's ?%s", "large", "huge"];
const SCALES = { price: 2, sum_price: 0, "price*limit": 2 };

const OWN_TYPES = {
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

const UNITS = ["year", "quarter", "month", "week", "day"];
const PERIODS = ["due", "seen"].flatMap((name) => UNITS.map((unit) => `${name}:${unit}`));

/** All that a query may name in any argument. */
export const TYPES = {
  ...OWN_TYPES,
  "tag_id.word": "text",
  "tag_id.parent_id.word": "text",
  "tag_id.created_at": "datetime",
  ...Object.fromEntries(
    [...PERIODS, "tag_id.born:month", "created_at:week"].map((name) => [name, "period"]),
  ),
};

/** What `sum` and `avg` take as well. */
export const PRODUCTS = {
  "price*limit": "decimal",
  "count*limit": "integer",
  "weight*limit": "number",
};
const typeOf = (name) => TYPES[name] ?? PRODUCTS[name];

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

const DAY = 86_400_000;

function periodOf(text, unit) {
  const minute = text.length > 10 ? text.toUpperCase().replace(/(?<=^.{16}):[\d.]+/, "") : text;
  const first = Date.parse(unit === "week" ? "0000-01-03" : "0000-01-01");
  const time = Math.min(Math.max(Date.parse(minute), first), Date.parse("9999-12-31"));
  const day = new Date(time).toISOString().slice(0, 10);
  if (unit === "quarter") return `${day.slice(0, 4)}-Q${Math.ceil(Number(day.slice(5, 7)) / 3)}`;
  if (unit !== "week") return day.slice(0, { year: 4, month: 7, day: 10 }[unit]);

  // A week belongs to the year of its Thursday.
  const thursday = Date.parse(day) + (4 - (new Date(day).getUTCDay() || 7)) * DAY;
  const year = new Date(thursday).toISOString().slice(0, 4);
  const week = Math.floor((thursday - Date.parse(`${year}-01-01`)) / DAY / 7) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}

function derivedValue(record, name, tags) {
  if (Object.hasOwn(PRODUCTS, name)) {
    const [factor, times] = name.split("*").map((each) => memberOf(record, each));
    if (factor === undefined || times === undefined) return undefined;
    if (PRODUCTS[name] === "number") return factor * times;
    const scale = SCALES[name] ?? 0;
    return decimalOf(unitsOf(factor, scale) * BigInt(times), scale);
  }
  const [path, unit] = name.split(":");
  const [field, ...further] = path.split(".");
  const value = further.reduce((id, next) => tags[id - 1]?.[next], memberOf(record, field));
  return unit && value ? periodOf(value, unit) : value;
}

/** The record with a member for each name that is no field of its own. */
export function withDerived(record, tags) {
  const names = Object.keys({ ...TYPES, ...PRODUCTS });
  return withoutAbsent(names.map((name) => [name, derivedValue(record, name, tags)]));
}

/** For the letters that the samples have. */
const FOLDED = { é: "E", É: "E", ß: "SS", ø: "O", "\uff5e": "~" };
const fold = (text) => [...text].map((each) => FOLDED[each] ?? each.toUpperCase()).join("");

/** UTF-8 sorts by code point, and JavaScript's own strings do not. */
const inBytes = (text) => Buffer.from(text).toString("hex");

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
      return typeof value === "string" ? inBytes(fold(value)) : value;
  }
}

/** Texts that sort alike are still different values. */
const identityOf = (name, value) =>
  typeof value === "string" && ["text", "list"].includes(TYPES[name])
    ? inBytes(value)
    : member(name, value).rank;

const order = (a, b) => (a < b ? -1 : Number(a > b));
const compare = (name, a, b) => order(rankOf(name, a), rankOf(name, b));

function holds(record, name, operator, operand) {
  const value = memberOf(record, name);
  if (operator === "empty") return operand === (value === undefined || value.length === 0);
  if (value === undefined) return operator === "ne";
  if (operator === "has") return value.includes(operand);
  if (operator === "contains") return fold(value).includes(fold(operand));
  const equals = (each) => identityOf(name, value) === identityOf(name, each);
  if (operator === "in") return operand.some(equals);
  const [sign, eq] = [compare(name, value, operand), equals(operand)];
  const outcomes = { eq, ne: !eq, lt: sign < 0, lte: sign <= 0, gt: sign > 0 };
  return outcomes[operator] ?? sign >= 0;
}

function matches(record, { where = {}, any = [{}], query = "" }) {
  const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toUpperCase();
  const text = plain(`${record.title ?? ""}\n${record.notes ?? ""}`);
  const words = plain(query).split(" ");
  const meets = (where) =>
    Object.entries(where).every(([name, conditions]) =>
      Object.entries(conditions).every(([operator, value]) => holds(record, name, operator, value)),
    );
  return words.every((word) => text.includes(word)) && meets(where) && any.some(meets);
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
  if (typeOf(name) === "number") {
    // The exact sum, rounded once.
    return plain(Number(add(values.map((value) => BigInt(value * 2 ** 200)))) / 2 ** 200);
  }
  const units = add(values.map((value) => unitsOf(value, SCALES[name] ?? 0)));
  if (typeOf(name) === "decimal") return { value: decimalOf(units, SCALES[name]), rank: units };
  const isSafe = Number.isSafeInteger(Number(units));
  return { value: isSafe ? Number(units) : String(units), rank: units };
}

function averageOf(name, values) {
  if (values.length === 0) return {};
  const { rank: sum } = sumOf(name, values);
  if (typeOf(name) !== "decimal") return plain(Number(sum) / values.length);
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
  count_distinct: (name, values) => plain(new Set(values.map((v) => identityOf(name, v))).size),
};

/** Each group's records, and for each name of `group_by` the value that they share. */
function splitIntoGroups(records, names) {
  let groups = [{ records, keys: [] }];
  for (const name of names) {
    groups = groups.flatMap(({ records, keys }) => {
      const parts = new Map();
      for (const record of records) {
        const values = [...new Set([memberOf(record, name)].flat())];
        for (const value of values.length > 0 ? values : [undefined]) {
          const rank = identityOf(name, value);
          if (!parts.has(rank)) parts.set(rank, { records: [], value });
          parts.get(rank).records.push(record);
        }
      }
      return [...parts.values()].map((part) => ({
        records: part.records,
        keys: [...keys, [name, part.value]],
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
    // The ways to write one instant are one group, which shows the first of them.
    const shared = keys.map(([name, value]) => [
      name,
      member(name, TYPES[name] === "datetime" ? valuesOf(name).sort()[0] : value),
    ]);
    const computed = [plain(records.length), ...aggregates];
    return new Map([...shared, ...computedNames(query).map((name, i) => [name, computed[i]])]);
  });
  const spelling = (group, name) => identityOf(name, group.get(name).value);
  const rank = (group, name) => group.get(name).rank;
  return sorted(sorted(groups, group_by, spelling), [...sort, ...group_by], rank).map((group) =>
    withoutAbsent([...group].map(([name, { value }]) => [name, value])),
  );
}

/** The items of all pages, and the total. */
export function answerOf(records, query) {
  const matching = records.filter((record) => matches(record, query));
  const total = matching.length;
  if (["group_by", ...Object.keys(AGGREGATES)].some((name) => query[name]?.length)) {
    const items = groupsOf(matching, query);
    return { items, total, groups: query.group_by && items.length };
  }
  const rank = (record, name) => member(name, memberOf(record, name)).rank;
  const names = query.fields ? ["id", ...query.fields] : Object.keys(OWN_TYPES);
  const items = sorted(matching, [...(query.sort ?? []), "-id"], rank).map((record) =>
    withoutAbsent(names.map((name) => [name, memberOf(record, name)])),
  );
  return { items, total };
}
