import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { additive, object, openWorld, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "POST",
  path: "/books",
  body: { mediaType: "application/json" },
};

export default tool({
  title: "Add a book",
  description: "Add a book.",
  annotations: openWorld(additive),
  inputSchema: object(
    {
      body: {
        type: "object",
        properties: {
          title: { type: "string", minLength: 1, maxLength: 200 },
          author: { type: "string", minLength: 1 },
          genre: { type: "string", enum: ["fiction", "history", "science"] },
          shelf: {
            description: "Null while the book is in storage.",
            anyOf: [{ type: "string", minLength: 0 }, { type: "null" }],
          },
        },
        required: ["title", "author"],
        additionalProperties: true,
      },
      reply_fields: replyFields,
    },
    ["body"],
  ),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
