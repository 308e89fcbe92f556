import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "GET",
  path: "/books",
  parameters: {
    author: { in: "query" },
    genres: { in: "query", type: "array", explode: false },
    page: { in: "query", type: "number" },
  },
};

export default tool({
  title: "List books",
  description: "List books. The newest come first.",
  annotations: openWorld(readOnly),
  inputSchema: object({
    author: { type: "string", description: "Part of an author's name." },
    genres: { type: "array", items: { type: "string", enum: ["fiction", "history", "science"] } },
    page: { type: "integer", description: "Default: 1.", minimum: 1 },
    reply_fields: replyFields,
  }),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
