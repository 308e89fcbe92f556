"""Only a role's grants can keep a table or column from SQL. This makes sure that they do."""

from collections.abc import Sequence
from typing import Any

from ...mcp import Refusal, to_json
from ..hidden import Hidden, unknown_to_hide
from .session import Session

# What the entries name, with the partitions, heirs and views that hold the same values. Without
# `attname`, all of the relation is hidden.
_WITH_HIDDEN = """WITH RECURSIVE hidden AS (
    SELECT entry, c.oid AS relation, attname
    FROM json_array_elements_text($1) AS entry
    JOIN pg_class c ON relkind IN ('r', 'p', 'f', 'v', 'm') AND strpos(lower(entry), lower(relname)) > 0
    JOIN pg_namespace n ON n.oid = relnamespace,
    LATERAL (SELECT NULL::name UNION SELECT attname FROM pg_attribute WHERE attrelid = c.oid) AS a (attname)
    WHERE lower(entry) IN (
      lower(concat_ws('.', relname, attname)), lower(concat_ws('.', nspname, relname, attname)))
    UNION
    SELECT entry, other.* FROM hidden h, LATERAL (
      SELECT kin, h.attname
      FROM pg_inherits, unnest(ARRAY[inhrelid, inhparent]) AS kin
      WHERE relation IN (inhrelid, inhparent) AND (h.attname IS NULL OR EXISTS (
        SELECT FROM pg_attribute WHERE attrelid = kin AND attname = h.attname))
      UNION
      SELECT ev_class, NULL
      FROM pg_depend JOIN pg_rewrite r ON classid = 'pg_rewrite'::regclass AND r.oid = objid
      LEFT JOIN pg_attribute a ON attrelid = refobjid AND attnum = refobjsubid
      WHERE refclassid = 'pg_class'::regclass AND refobjid = relation AND ev_class <> relation
        AND ev_type = '1'
        AND (h.attname IS NULL OR a.attname = h.attname OR ev_action::text LIKE '%:varattno 0 %')
    ) AS other)"""

# `name` is as it is listed, and `path` as a definition refers to it, without quotes. A statement
# can take any role that the user is a member of, and an owner can grant itself anything.
_FIND_HIDDEN = f"""{_WITH_HIDDEN}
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
    ORDER BY name, attname"""


def _look_up(session: Session, hide: Sequence[str]) -> list[dict[str, Any]]:
    rows = session.read_records(_FIND_HIDDEN, to_json(list(hide)))
    for entry in hide:
        if not any(row["entry"] == entry for row in rows):
            raise unknown_to_hide(entry)
    return rows


def find_hidden(session: Session, hide: Sequence[str]) -> Hidden:
    hidden = Hidden()
    for row in _look_up(session, hide):
        hidden.add(row["name"], row["attname"])
        hidden.add(row["path"], row["attname"])
    return hidden


def require_restricted_role(session: Session, hide: Sequence[str]) -> None:
    """It is checked for each statement, since grants and views change while a server runs."""
    for row in _look_up(session, hide) if hide else ():
        if row["is_open"]:
            raise Refusal(
                "This server runs no SQL while its PostgreSQL role can read what it must hide, "
                f"in {row['name']}. Its owner must connect it with a role that has only the GRANTs "
                "in the project's README."
            )
