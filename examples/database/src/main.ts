// Joins each entry of the catalog to its logic, and serves them.
import { createRequire } from "node:module";
import { prompts, resources, tools } from "./catalog.ts";
import * as custom from "./custom/index.ts";
import * as logic from "./database.ts";
import { serve } from "./mcp/serve.ts";
import { tool } from "./mcp/types.ts";

const { version }: { version: string } = createRequire(import.meta.url)("../package.json");

serve({
  info: { name: "database", version },
  instructions: "A SQL database. Look at its tables before you query them.",
  tools: {
    database_tables: tool(tools.database_tables, logic.listTables),
    database_describe: tool(tools.database_describe, logic.describeTable),
    database_query: tool(tools.database_query, logic.query),
    ...custom.tools,
  },
  resources: {
    schema: { ...resources.schema, read: logic.readSchema },
    table: {
      ...resources.table,
      read: logic.readTable,
      list: logic.listTableResources,
      complete: { name: logic.completeTable },
    },
    ...custom.resources,
  },
  prompts: {
    explore_table: {
      ...prompts.explore_table,
      get: logic.exploreTablePrompt,
      complete: { table: logic.completeTable },
    },
    answer_question: { ...prompts.answer_question, get: logic.answerQuestionPrompt },
    ...custom.prompts,
  },
});
