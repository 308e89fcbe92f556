// Operations for your own tools, with the types that the API's document gives them.
// `create-mcp-server add operation NAME` adds one, and `update` writes this file again.
// biome-ignore-all format: generated
import type { Operation } from "./index.ts";

/** List a repository's issues */
export const issueListIssues: Operation<IssueListIssuesArgs, Issue[]> = {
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

export type IssueListIssuesArgs = {
  owner: string;
  repo: string;
  state?: "open" | "closed" | "all";
  type?: "issues" | "pulls";
  page?: number;
  limit?: number;
};

export type Label = {
  name: string;
  color?: string;
};

export type Issue = {
  number: number;
  title: string;
  body?: string;
  labels: Label[];
};
