import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { additive, object, openWorld, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "POST",
  path: "/books/{bookId}/loans",
  parameters: { bookId: { in: "path" } },
  body: { mediaType: "application/json" },
};

export default tool({
  title: "Borrow a book",
  description: "Borrow a book.",
  annotations: openWorld(additive),
  inputSchema: object(
    {
      bookId: { type: "integer" },
      body: {
        type: "object",
        properties: {
          until: {
            type: "string",
            description: "Three weeks from today, unless you name an earlier day.",
            format: "date",
          },
        },
        additionalProperties: true,
      },
      reply_fields: replyFields,
    },
    ["bookId"],
  ),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
