// Rendered from the API's document. To change the URL, run `create-mcp-server update --base-url URL`.

/** MCP_API_URL overrides it. */
export const BASE_URL = "https://library.example.com/v1";

export interface TokenPlace {
  in: "header" | "query" | "cookie";
  name: string;
}

/** Where the API wants MCP_API_TOKEN. */
export const TOKEN_PLACE: TokenPlace = { in: "header", name: "X-Member-Key" };

export const USER_AGENT = "library";
