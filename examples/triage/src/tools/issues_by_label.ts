// Written by the project's owner, after: create-mcp-server add operation issue_list_issues
import { allItems } from "../api/index.ts";
import { issueListIssues } from "../api/operations.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Issues by label",
  description: "Every open issue of a repository, under each of its labels.",
  annotations: openWorld(readOnly),
  inputSchema: object({ owner: { type: "string" }, repo: { type: "string" } }, ["owner", "repo"]),
  outputSchema: object({ labels: { type: "object" } }, ["labels"]),
  async run({ owner, repo }, context) {
    const issues = await allItems(
      issueListIssues,
      { owner, repo, state: "open", type: "issues", limit: 50 },
      context,
    );

    const byLabel = new Map<string, string[]>();
    for (const { number, title, labels } of issues) {
      for (const { name } of labels.length > 0 ? labels : [{ name: "no label" }]) {
        byLabel.set(name, [...(byLabel.get(name) ?? []), `#${number} ${title}`]);
      }
    }
    return { labels: Object.fromEntries(byLabel) };
  },
});
