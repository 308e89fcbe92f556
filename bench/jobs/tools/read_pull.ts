import { requestApi } from "../api/index.ts";
import { repoDownloadPullDiffOrPatch, repoGetPullRequest } from "../api/operations.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Read a pull request",
  description: "A pull request's title and description, and its whole diff.",
  annotations: openWorld(readOnly),
  inputSchema: object(
    { owner: { type: "string" }, repo: { type: "string" }, index: { type: "integer" } },
    ["owner", "repo", "index"],
  ),
  async run(which, context) {
    const [pull, diff] = await Promise.all([
      requestApi(repoGetPullRequest, which, context),
      requestApi(repoDownloadPullDiffOrPatch, { ...which, diffType: "diff" }, context),
    ]);
    return [pull.body.title, pull.body.body, diff.body].join("\n\n");
  },
});
