// Everything that a tool, resource or prompt needs from the store. Start with `tables`.

export { shorten } from "./records.ts";
export { completeId, embedRecord, listResources, parseId } from "./resources.ts";
export {
  createArguments,
  deletionSchema,
  describeDependants,
  describeFilters,
  filterArguments,
  idSchema,
  pageSchema,
  pagingArguments,
  querySchema,
  recordSchema,
  requiredNames,
  searchFields,
  updateArguments,
} from "./schemas.ts";
export { tables } from "./tables.ts";
export { transaction } from "./transaction.ts";
export type { Changes, Entity, FieldsOf, RecordOf, Table } from "./types.ts";
