// The API, as its document describes it. `create-mcp-server update --base-url URL` moves it.
import { openApi } from "../../vendor/api/index.ts";

export * from "../../vendor/api/index.ts";

export const { callApi, readApi, requestApi, allItems } = openApi({
  source: "api",
  prefix: "MCP_API",
  baseUrl: "https://library.example.com/v1",
  tokenPlace: { in: "header", name: "X-Member-Key" },
  userAgent: "library",
});
