/**
 * Starts a query with `hidden (entry, relation, attname)`: what the SQL array `entries` names, with
 * the partitions, heirs and views that hold the same values. Without `attname`, all of it is hidden.
 */
export const withHidden = (entries: string): string => `WITH RECURSIVE hidden AS (
  SELECT entry, c.oid AS relation, attname
  FROM unnest(${entries}) AS entry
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
  ) AS other)`;
