// What tools, resources and prompts are written with.
export * from "../../vendor/mcp/index.ts";
