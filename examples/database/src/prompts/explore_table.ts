import { completeTable, describeTable, tableUri } from "../database/index.ts";
import { prompt } from "../mcp/index.ts";

const TASK =
  "Explore this table with database_query. Say what one row stands for, how many there are, " +
  "how it joins to other tables, and which values look missing or wrong.";

export default prompt({
  title: "Explore a table",
  description: "Learn what a table holds and how it relates to others",
  arguments: { table: { description: "The name of a table or view", required: true } },
  complete: { table: completeTable },

  async get({ table }, { signal }) {
    const text = JSON.stringify(await describeTable(table, undefined, signal));
    return [
      { type: "text", text: TASK },
      { type: "resource", resource: { uri: tableUri(table), mimeType: "application/json", text } },
    ];
  },
});
