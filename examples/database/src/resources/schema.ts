import { describeSchema } from "../database/index.ts";
import { resource } from "../mcp/index.ts";

export default resource({
  uri: "database://schema",
  title: "Schema",
  description: "The definition of each table and view",
  mimeType: "application/json",
  read: async (_, { signal }) => JSON.stringify(await describeSchema(signal)),
});
