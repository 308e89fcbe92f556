// Only a role's grants can keep a table or column from SQL. This makes sure that they do.
import type pg from "pg";
import { Refusal } from "../../mcp/index.ts";
import { addHidden, type Hidden, nothingHidden, unknownToHide } from "../hidden.ts";
import { withHidden } from "./hidden-query.ts";

interface Found {
  entry: string;
  /** As it is listed. */
  name: string;
  /** As a definition refers to it, without quotes. */
  path: string;
  attname: string | null;
  is_open: boolean;
}

/** A statement can take any role that the user is a member of. An owner can grant itself anything. */
const FIND_HIDDEN = `${withHidden("$1::text[]")}
  SELECT entry, attname,
    CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE c.oid::regclass::text END AS name,
    concat_ws('.', CASE WHEN NOT pg_table_is_visible(c.oid) THEN nspname END, relname) AS path,
    EXISTS (
      SELECT FROM pg_roles r WHERE pg_has_role(session_user, r.oid, 'MEMBER') AND (
        r.oid = relowner OR has_table_privilege(r.oid, c.oid, 'TRIGGER') OR CASE
          WHEN attname IS NULL THEN has_any_column_privilege(r.oid, c.oid, 'SELECT')
          ELSE has_column_privilege(r.oid, c.oid, attname, 'SELECT') END)
    ) AS is_open
  FROM hidden JOIN pg_class c ON c.oid = relation JOIN pg_namespace n ON n.oid = relnamespace
  ORDER BY name, attname`;

async function lookUp(client: pg.Client, hide: string[]): Promise<Found[]> {
  const { rows } = await client.query<Found>(FIND_HIDDEN, [hide]);
  const unknown = hide.find((entry) => !rows.some((row) => row.entry === entry));
  if (unknown !== undefined) {
    throw unknownToHide(unknown);
  }
  return rows;
}

export async function findHidden(client: pg.Client, hide: string[]): Promise<Hidden> {
  const hidden = nothingHidden();
  for (const { name, path, attname } of await lookUp(client, hide)) {
    addHidden(hidden, name, attname);
    addHidden(hidden, path, attname);
  }
  return hidden;
}

/** It is checked for each statement, since grants and views change while a server runs. */
export async function requireRestrictedRole(client: pg.Client, hide: string[]): Promise<void> {
  const open = hide.length > 0 && (await lookUp(client, hide)).find(({ is_open }) => is_open);
  if (open) {
    throw new Refusal(
      `This server runs no SQL while its PostgreSQL role can read what it must hide, in ${open.name}. ` +
        "Its owner must connect it with a role that has only the GRANTs in the project's README.",
    );
  }
}
