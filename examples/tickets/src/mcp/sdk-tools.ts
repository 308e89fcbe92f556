import type { McpServer } from "@modelcontextprotocol/server";

/**
 * The place for tools written the SDK's own way. With `import { z } from "zod"`:
 *
 *     app.registerTool(
 *       "shout",
 *       {
 *         description: "Repeat a text in capitals",
 *         annotations: { readOnlyHint: true, openWorldHint: false },
 *         inputSchema: z.object({ text: z.string().max(200) }),
 *       },
 *       ({ text }) => ({ content: [{ type: "text", text: text.toUpperCase() }] }),
 *     );
 *
 * Resources and prompts belong in the catalog.
 */
// biome-ignore lint/correctness/noUnusedFunctionParameters: unused until the first tool is added
export function registerSdkTools(app: McpServer): void {}
