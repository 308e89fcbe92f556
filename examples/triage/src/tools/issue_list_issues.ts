import { callApi, type Endpoint, replyFields, resultSchema } from "../api/index.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "GET",
  path: "/repos/{owner}/{repo}/issues",
  parameters: {
    owner: { in: "path" },
    repo: { in: "path" },
    state: { in: "query" },
    type: { in: "query" },
    page: { in: "query", type: "number" },
    limit: { in: "query", type: "number" },
  },
};

export default tool({
  title: "List a repository's issues",
  description: "List a repository's issues.",
  annotations: openWorld(readOnly),
  inputSchema: object(
    {
      owner: { type: "string" },
      repo: { type: "string" },
      state: { type: "string", enum: ["open", "closed", "all"] },
      type: { type: "string", enum: ["issues", "pulls"] },
      page: { type: "integer", minimum: 1 },
      limit: { type: "integer", maximum: 50 },
      reply_fields: replyFields,
    },
    ["owner", "repo"],
  ),
  outputSchema: resultSchema,
  run: (args, context) => callApi(endpoint, args, context),
});
