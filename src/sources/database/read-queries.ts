import { part, refuseProblems, shaped } from "../../settings/spec/problems.ts";
import { readDocument } from "../../settings/spec/read.ts";
import { type Queries, queriesSchema } from "../../settings/spec/schema.ts";
import { UsageError } from "../../system/errors.ts";
import { resolveQueries } from "./queries.ts";
import type { Engine } from "./sql.ts";

/** Reads queries from JSON or YAML, or from another project's mcp-server.json. */
export async function readQueries(file: string, engine: Engine): Promise<Queries> {
  const whole = await readDocument(file);
  if (whole.value === null) {
    throw new UsageError(`${file}: the file is empty. It needs a query with description and sql.`);
  }

  const isSettings = typeof Object(whole.value).format === "number";
  const document = isSettings ? part(whole, "queries") : whole;
  const queries = shaped(queriesSchema, document);
  refuseProblems(document, resolveQueries(queries, engine).problems);
  return queries;
}
