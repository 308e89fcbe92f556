// Lists what is in this folder. `create-mcp-server add` writes it.
import type { Server } from "../mcp/types.ts";

export const tools: Server["tools"] = {};
export const resources: Server["resources"] = {};
export const prompts: Server["prompts"] = {};
