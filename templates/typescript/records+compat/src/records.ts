// Kept for your files that import it. Import from "./store/index.ts" instead.
import { type Entity, shorten } from "./store/index.ts";

export {
  foldCase as fold,
  idBeforePage as idBefore,
  notFound,
  ownValue as own,
  toPage,
} from "./store/records.ts";
export type { Changes, Fields, Paging, StoredRecord as Stored, Table } from "./store/types.ts";

export function abridge<R extends { id: number }>(entity: Entity, record: R): R {
  return shorten({ entity }, record);
}
