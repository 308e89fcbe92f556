import { allItems } from "../api/index.ts";
import { issueListIssues } from "../api/operations.ts";
import { object, openWorld, readOnly, tool } from "../mcp/index.ts";

export default tool({
  title: "Issues by label",
  description: "Every open issue of a repository, under each of its labels.",
  annotations: openWorld(readOnly),
  inputSchema: object({ owner: { type: "string" }, repo: { type: "string" } }, ["owner", "repo"]),
  outputSchema: object({ labels: { type: "object" } }, ["labels"]),
  async run(where, context) {
    const issues = await allItems(
      issueListIssues,
      { ...where, type: "issues", limit: 50 },
      context,
    );

    const byLabel = new Map<string, string[]>();
    for (const { number, title, labels } of issues) {
      for (const { name = "no label" } of labels?.length ? labels : [{ name: undefined }]) {
        byLabel.set(name, [...(byLabel.get(name) ?? []), `#${number} ${title}`]);
      }
    }
    return { labels: Object.fromEntries(byLabel) };
  },
});
