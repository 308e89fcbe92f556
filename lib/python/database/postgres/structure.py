"""Queries for the database's structure. Each row is one JSON value."""

from ..engine import Structure

# A table outside the search path is named with its schema. Partitions stand behind their parent.
_OBJECTS = """(
    SELECT c.oid, relispartition, c.oid::regclass::text AS sql_name,
      CASE WHEN pg_table_is_visible(c.oid) THEN relname::text ELSE c.oid::regclass::text END AS name,
      CASE WHEN relkind IN ('v', 'm') THEN 'view' ELSE 'table' END AS type,
      format('%s.%s', nspname, relname) AS full_name
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind IN ('r', 'p', 'f', 'v', 'm') AND has_schema_privilege(n.oid, 'USAGE')
      AND nspname !~ '^pg_' AND nspname <> 'information_schema') AS objects"""

_TABLES = f"""
    SELECT json_build_object('name', name, 'type', type) FROM {_OBJECTS}
    WHERE NOT relispartition AND strpos(lower(name), lower($1)) > 0 ORDER BY name COLLATE "C", oid"""

_DEFINITIONS = f"""
    SELECT json_build_object('name', name, 'type', type, 'definition', format('%s (%s)', sql_name,
      array_to_string(ARRAY(
        SELECT format('%I %s', attname, format_type(atttypid, atttypmod)) FROM pg_attribute
        WHERE attrelid = objects.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum
      ) || ARRAY(
        SELECT pg_get_constraintdef(oid) FROM pg_constraint
        WHERE conrelid = objects.oid AND contype IN ('p', 'f') ORDER BY contype DESC, conname
      ), ', ')))
    FROM {_OBJECTS} WHERE NOT relispartition ORDER BY name COLLATE "C", oid"""

_COMMENTS = f"""
    SELECT json_build_object('table', name, 'column', attname, 'text', left(description, 4000))
    FROM {_OBJECTS} JOIN pg_description ON classoid = 'pg_class'::regclass AND objoid = objects.oid
    LEFT JOIN pg_attribute ON attrelid = objoid AND attnum = objsubid"""

_FIND_TABLE = f"""
    SELECT json_build_object('name', name, 'type', type, 'sql_name', sql_name) FROM {_OBJECTS}
    WHERE $1 IN (name, sql_name, full_name) OR lower($1) = name
    ORDER BY name = $1 DESC, pg_table_is_visible(oid) DESC"""


def _column_names(table: str, numbers: str) -> str:
    return f"""ARRAY(
        SELECT attname FROM unnest({numbers}) WITH ORDINALITY AS key (number, place)
        LEFT JOIN pg_attribute ON attrelid = {table} AND attnum = number ORDER BY place)"""


_TABLE_PARTS = f"""
    SELECT json_build_object('kind', kind, 'value', part) FROM (
      SELECT 'columns' AS kind, attnum::oid AS place, (
        SELECT json_object_agg(key, value) FROM json_each(json_build_object(
          'name', attname, 'type', format_type(atttypid, atttypmod), 'nullable', NOT attnotnull,
          'default', CASE attidentity WHEN '' THEN pg_get_expr(adbin, adrelid) ELSE 'identity' END,
          'comment', left(col_description(attrelid, attnum), 4000),
          'values', labels[:200], 'more_values', nullif(greatest(cardinality(labels) - 200, 0), 0)))
        WHERE key = 'default' OR json_typeof(value) <> 'null'
      ) AS part
      FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum,
        LATERAL (
          SELECT array_agg(enumlabel ORDER BY enumsortorder) AS labels
          FROM pg_type JOIN pg_enum ON enumtypid IN (pg_type.oid, typelem, typbasetype)
          WHERE pg_type.oid = atttypid) AS enum
      WHERE attrelid = $1::regclass AND attnum > 0 AND NOT attisdropped
      UNION ALL
      SELECT 'comment', 0::oid, to_json(left(comment, 4000))
      FROM obj_description($1::regclass, 'pg_class') AS comment WHERE comment IS NOT NULL
      UNION ALL
      SELECT 'checks', oid, json_build_object('name', conname, 'definition', pg_get_constraintdef(oid))
      FROM pg_constraint WHERE contype = 'c' AND (conrelid = $1::regclass
        OR contypid IN (SELECT atttypid FROM pg_attribute WHERE attrelid = $1::regclass AND attnum > 0))
      UNION ALL
      SELECT 'primary_key', place::oid, to_json(name)
      FROM pg_constraint, unnest({_column_names("conrelid", "conkey")})
        WITH ORDINALITY AS names (name, place)
      WHERE conrelid = $1::regclass AND contype = 'p'
      UNION ALL
      SELECT 'foreign_keys', key.oid, json_build_object(
        'columns', {_column_names("conrelid", "conkey")}, 'table', name,
        'references', {_column_names("confrelid", "confkey")})
      FROM pg_constraint key JOIN {_OBJECTS} ON objects.oid = confrelid
      WHERE conrelid = $1::regclass AND NOT (relispartition AND conparentid <> 0)
      UNION ALL
      SELECT 'indexes', indexrelid, json_build_object(
        'name', relname, 'unique', indisunique, 'definition', pg_get_indexdef(indexrelid),
        'columns', {_column_names("indrelid", "indkey[:indnkeyatts - 1]")})
      FROM pg_index JOIN pg_class ON oid = indexrelid WHERE indrelid = $1::regclass
    ) AS parts ORDER BY kind, place"""

STRUCTURE = Structure(_TABLES, _DEFINITIONS, _FIND_TABLE, _TABLE_PARTS, _COMMENTS)
