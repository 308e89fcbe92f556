import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { destructive, object, openWorld, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "PATCH",
  path: "/books/{bookId}",
  parameters: { bookId: { in: "path" } },
  body: { mediaType: "application/merge-patch+json" },
};

export default tool({
  title: "Update a book",
  description: "Update a book. Fields that are left out stay as they are.",
  annotations: openWorld(destructive),
  inputSchema: object(
    {
      bookId: { type: "integer" },
      body: {
        type: "object",
        description: "A merge patch: null removes a field.",
        properties: {
          title: { type: "string", minLength: 1, maxLength: 200 },
          author: { type: "string", minLength: 1 },
          genre: { type: "string", enum: ["fiction", "history", "science"] },
          shelf: {
            description: "Null while the book is in storage.",
            anyOf: [{ type: "string", minLength: 0 }, { type: "null" }],
          },
        },
        additionalProperties: true,
      },
      reply_fields: replyFields,
    },
    ["bookId", "body"],
  ),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
