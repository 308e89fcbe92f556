// The limits and fixed words of a spec. They stand apart from its schema, which is slow to load.

export const limits = {
  bytes: 512 * 1024,
  entities: 100,
  fields: 1000,
  queryArguments: 100,
  prompts: 100,
  queries: 200,
  values: 100,
};

export const fieldTypes = [
  "string",
  "text",
  "integer",
  "number",
  "decimal",
  "boolean",
  "date",
  "datetime",
  "email",
  "url",
  "enum",
  "list",
  "ref",
  "refs",
] as const;

export const verbs = [
  "list",
  "get",
  "search",
  "query",
  "create",
  "create_many",
  "update",
  "edit",
  "transition",
  "delete",
] as const;
