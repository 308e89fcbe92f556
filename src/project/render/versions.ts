/** Every dependency of a generated project, capped at the major version that is tested. */
export const versions: Record<string, string> = {
  "@anthropic-ai/mcpb": "^2.1.2",
  "@biomejs/biome": "^2.6.11",
  "@modelcontextprotocol/node": "^2.1.2",
  "@modelcontextprotocol/server": "^2.6.0",
  // Its 2.x needs Node 22.
  "@photostructure/sqlite": "^1.2.1",
  "@types/node": "^22.20.8",
  "@types/pg": "^8.23.1",
  jose: "^6.3.1",
  pg: "^8.23.1",
  tsx: "^4.23.16",
  typescript: "^7.1.2",
  zod: "^4.6.7",

  anyio: ">=4.16,<5",
  // The runtime uses parts of fastmcp and mcp that may change in a minor version.
  fastmcp: ">=4.2.10,<4.3",
  hatchling: ">=1.27,<2",
  httpx2: ">=2.18,<3",
  mcp: ">=2.4,<2.5",
  mypy: ">=2.5,<3",
  psycopg: ">=3.2,<4",
  pydantic: ">=2.14,<3",
  pyjwt: ">=2.15,<3",
  pytest: ">=9,<10",
  ruff: ">=0.17,<0.18",
  starlette: ">=1,<2",
  uvicorn: ">=0.58,<1",
};
