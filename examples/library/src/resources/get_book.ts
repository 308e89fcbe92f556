import type { Endpoint } from "../api/index.ts";
import { readApi } from "../api/resources.ts";
import { resource } from "../mcp/index.ts";

const endpoint: Endpoint = {
  method: "GET",
  path: "/books/{bookId}",
  parameters: { bookId: { in: "path" } },
};

export default resource({
  uri: "api://books/{bookId}",
  title: "Get a book",
  description: "Get a book. Includes whether it is on loan, and until when.",
  external: true,
  read: (variables, context) => readApi(endpoint, variables, context),
});
