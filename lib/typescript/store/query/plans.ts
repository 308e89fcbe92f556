// What a query's items are made of and how they are ordered, whether they are records or groups.
import { Refusal } from "../../mcp/index.ts";
import type { Dialect } from "../engine.ts";
import { checkAgainstSpec, jsonLength, MAX_RESULT_LENGTH, shorten } from "../records.ts";
import type { Entity, Fields, StoredRecord } from "../types.ts";
import { aggregateColumn, COUNT, canAggregate } from "./aggregates.ts";
import { type Column, columnOf, fragment, type Key, storedIn } from "./columns.ts";
import { type Field, fieldsOf, findNamed, ID_FIELD } from "./fields.ts";
import { AGGREGATES, DEFAULT_RECORDS, MAX_ITEMS, type Query } from "./schemas.ts";

/** JSON writes a character in at most this many. */
const LONGEST_ESCAPE = 6;
const CUT_NOTICE = "[cut: get one of the group's records for the whole]";

export interface Ordering {
  name: string;
  key: Key;
  isDescending: boolean;
}

export interface Plan {
  columns: Column[];
  /** No two items are alike in all of these. */
  order: Ordering[];
  /** The SQL for the id of the item, or of the first record in a group. */
  id: string;
  /** A JOIN and a GROUP BY clause. Either may be empty. */
  join: string;
  groupBy: string;
  defaultLimit: number;
  /** Makes an item fit for a result. */
  finish(item: Fields): Fields;
}

function findAll(allowed: Field[], names: string[] | undefined, argument: string): Field[] {
  return [...new Set(names)].map((name) => findNamed(allowed, name, argument));
}

function orderOf(sortable: Column[], sort: string[]): Ordering[] {
  const order = new Map<string, Ordering>();
  for (const term of sort) {
    const { name, key } = findNamed(sortable, term.replace(/^-/, ""), "sort");
    if (!order.has(name)) {
      order.set(name, { name, key, isDescending: term.startsWith("-") });
    }
  }
  return [...order.values()];
}

function planRecords(
  dialect: Dialect,
  entity: Entity,
  { fields: names = [], sort = [] }: Query,
): Plan {
  const fields = fieldsOf(entity);
  const shown = names.length > 0 ? findAll(fields, ["id", ...names], "fields") : fields;
  const sortable = fields.filter(({ isList }) => !isList).map((field) => columnOf(dialect, field));
  return {
    columns: shown.map((field) => columnOf(dialect, field)),
    order: orderOf(sortable, [...sort, "-id"]),
    id: storedIn(dialect, ID_FIELD),
    join: "",
    groupBy: "",
    defaultLimit: DEFAULT_RECORDS,
    finish: (item) => shorten({ entity }, checkAgainstSpec(entity, item as StoredRecord)),
  };
}

/** A list puts its record into a group for each of its items. */
function groupedValue(dialect: Dialect, field: Field): string {
  if (field.isList) {
    return field.kind === "id" ? "CAST(item.value AS bigint)" : "item.value";
  }
  return storedIn(dialect, field);
}

/** The column that names a group, and the SQL for what the group's records share. */
function groupingOf(dialect: Dialect, field: Field): { column: Column; shared: string } {
  const stored = groupedValue(dialect, field);
  const column = columnOf(dialect, field.isList ? { ...field, isList: false } : field, stored);
  if (field.kind !== "datetime") {
    return { column, shared: stored };
  }
  // One instant can be written in many ways, so one of them stands for the group.
  const shown = fragment(`min(${dialect.inTextOrder(column.shown.text)})`);
  return { column: { ...column, shown }, shared: column.key.text };
}

function shortenGroup(group: Fields): Fields {
  if (jsonLength(group) <= MAX_RESULT_LENGTH) {
    return group;
  }
  const share = Math.floor(MAX_RESULT_LENGTH / LONGEST_ESCAPE / Object.keys(group).length);
  const shown = { ...group };
  for (const [name, value] of Object.entries(group)) {
    const characters = [...String(value)];
    if (characters.length > share) {
      shown[name] = `${characters.slice(0, share - CUT_NOTICE.length).join("")} ${CUT_NOTICE}`;
    }
  }
  return shown;
}

function planGroups(dialect: Dialect, entity: Entity, query: Query): Plan {
  if (query.fields?.length) {
    throw new Refusal("fields is for records. Leave it out with group_by, sum, avg, min or max.");
  }
  const fields = fieldsOf(entity);
  const grouped = findAll(fields, query.group_by, "group_by");
  const [list, secondList] = grouped.filter(({ isList }) => isList);
  if (secondList) {
    throw new Refusal(`group_by takes only one list. Leave out ${secondList.name}.`);
  }

  const aggregates = AGGREGATES.flatMap((aggregate) => {
    const allowed = fields.filter((field) => canAggregate(aggregate, field));
    const chosen = findAll(allowed, query[aggregate], aggregate);
    return chosen.map((field) => aggregateColumn(dialect, aggregate, field));
  });
  // A field may be called `count` or `sum_price`, but none starts with an underscore.
  const names = grouped.map(({ name }) => name);
  const computed = [COUNT, ...aggregates].map((column) =>
    names.includes(column.name) ? { ...column, name: `_${column.name}` } : column,
  );

  const groupings = grouped.map((field) => groupingOf(dialect, field));
  const columns = [...groupings.map(({ column }) => column), ...computed];
  const shared = groupings.map((grouping) => grouping.shared).join(", ");
  return {
    columns,
    order: orderOf(columns, [...(query.sort ?? []), ...names]),
    id: `min(${storedIn(dialect, ID_FIELD)})`,
    join: list ? dialect.joinListItems(storedIn(dialect, list)) : "",
    groupBy: shared && `GROUP BY ${shared}`,
    defaultLimit: MAX_ITEMS,
    finish: shortenGroup,
  };
}

export function planOf(dialect: Dialect, entity: Entity, query: Query): Plan {
  const isGrouped = query.group_by?.length || AGGREGATES.some((each) => query[each]?.length);
  return isGrouped ? planGroups(dialect, entity, query) : planRecords(dialect, entity, query);
}
