import { describeSchema } from "../database/index.ts";
import { prompt } from "../mcp/index.ts";

export default prompt({
  title: "Answer a question",
  description: "Answer a question from the data, showing the SQL",
  arguments: { question: { description: "What you want to know", required: true } },

  async get({ question }, { signal }) {
    const task = `Answer with database_query, and show the SQL that you ran: ${question}`;
    const schema = {
      uri: "database://schema",
      mimeType: "application/json",
      text: JSON.stringify(await describeSchema(signal)),
    };
    return [
      { type: "text", text: task },
      { type: "resource", resource: schema },
    ];
  },
});
