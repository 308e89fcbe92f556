// What this server offers, as data. The types of the logic's arguments and results follow from it.
import type { Infer } from "./mcp/schema.ts";

const readOnly = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};

export const tools = {
  database_tables: {
    title: "List tables",
    description: "List the tables and views. Start here, since the other tools need their names.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        cursor: { type: "string", maxLength: 20, description: "The nextCursor of the page before" },
      },
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        items: {
          type: "array",
          items: {
            type: "object",
            properties: { name: { type: "string" }, type: { type: "string" } },
            required: ["name", "type"],
          },
        },
        nextCursor: { type: "string" },
      },
      required: ["items"],
    },
  },
  database_describe: {
    title: "Describe a table",
    description:
      "Show the columns, keys and indexes of a table or view, with a few sample rows. Use it before writing SQL.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        table: {
          type: "string",
          minLength: 0,
          maxLength: 1000,
          description: "A name from database_tables",
        },
        cursor: { type: "string", maxLength: 20, description: "The nextCursor of the page before" },
      },
      required: ["table"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        name: { type: "string" },
        type: { type: "string" },
        sql_name: { type: "string", description: "How to write the name in SQL" },
        columns: { type: "array", items: { type: "object" } },
        primary_key: { type: "array", items: { type: "string" } },
        foreign_keys: { type: "array", items: { type: "object" } },
        indexes: { type: "array", items: { type: "object" } },
        sample: { type: "object" },
        note: { type: "string" },
        nextCursor: { type: "string" },
      },
      required: ["name", "type", "sql_name", "columns", "primary_key", "foreign_keys", "indexes"],
    },
  },
  database_query: {
    title: "Query the database",
    description:
      "Run one SQLite statement that only reads, with ? for each value in params. Results are capped, so filter and aggregate in SQL.",
    annotations: readOnly,
    inputSchema: {
      type: "object",
      properties: {
        sql: { type: "string", maxLength: 100000, examples: ["SELECT 1"] },
        params: {
          type: "array",
          description: "Send a large integer or an exact decimal as a string.",
          maxItems: 1000,
          items: {
            anyOf: [
              { type: "string", minLength: 0, maxLength: 1000000 },
              {
                type: "number",
                minimum: Number.MIN_SAFE_INTEGER,
                maximum: Number.MAX_SAFE_INTEGER,
              },
              { type: "boolean" },
              { type: "null" },
              { type: "object", properties: { base64: { type: "string" } } },
            ],
          },
        },
      },
      required: ["sql"],
      additionalProperties: false,
    },
    outputSchema: {
      type: "object",
      properties: {
        columns: { type: "array", items: { type: "string" } },
        rows: {
          type: "array",
          description: 'A large integer or an exact decimal is a string; a blob is {"base64"}.',
          items: { type: "array", items: {} },
        },
        truncated: { type: "boolean" },
        note: { type: "string" },
      },
      required: ["columns", "rows", "truncated"],
    },
  },
} as const;

export const resources = {
  schema: {
    uri: "database://schema",
    title: "Schema",
    description: "The definition of each table and view",
    mimeType: "application/json",
  },
  table: {
    uri: "database://tables/{name}",
    title: "Table",
    description: "A table's columns, keys, indexes and sample rows",
    mimeType: "application/json",
  },
};

export const prompts = {
  explore_table: {
    title: "Explore a table",
    description: "Learn what a table holds and how it relates to others",
    arguments: { table: { description: "The name of a table or view", required: true } },
  },
  answer_question: {
    title: "Answer a question",
    description: "Answer a question from the data, showing the SQL",
    arguments: { question: { description: "What you want to know", required: true } },
  },
} as const;

type Tools = typeof tools;
export type Args<Name extends keyof Tools> = Infer<Tools[Name]["inputSchema"]>;
export type Result<Name extends keyof Tools> = Infer<Tools[Name]["outputSchema"]>;
