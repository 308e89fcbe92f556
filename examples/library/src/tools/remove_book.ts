import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { destructiveIdempotent, object, openWorld, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "DELETE",
  path: "/books/{bookId}",
  parameters: { bookId: { in: "path" } },
};

export default tool({
  title: "Remove a book",
  description: "Remove a book. A book on loan cannot be removed.",
  annotations: openWorld(destructiveIdempotent),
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
