// What schema/ must hold. Draft 7 is the one that every editor completes from.
import * as z from "zod/mini";
import { settingsSchema } from "./schema.ts";
import { specSchema } from "./spec/schema.ts";

const forEditors = (title: string, schema: z.ZodMiniType): object => ({
  title,
  ...z.toJSONSchema(schema, { target: "draft-7" }),
});

export const jsonSchemas = {
  "spec.schema.json": forEditors("A domain for create-mcp-server", specSchema),
  "mcp-server.schema.json": forEditors("A project of create-mcp-server", settingsSchema),
};
