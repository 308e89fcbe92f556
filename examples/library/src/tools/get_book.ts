import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "GET",
  path: "/books/{bookId}",
  parameters: { bookId: { in: "path" } },
};

export default tool({
  title: "Get a book",
  description: "Get a book. Includes whether it is on loan, and until when.",
  annotations: openWorld(readOnly),
  inputSchema: object(
    {
      bookId: { type: "integer" },
      reply_fields: replyFields,
    },
    ["bookId"],
  ),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
