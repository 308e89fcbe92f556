import { UsageError } from "../../system/errors.ts";
import { type Document, part, refuseProblems, shaped } from "./problems.ts";
import { resolveSpec } from "./resolve.ts";
import { type Spec, specSchema } from "./schema.ts";
import { readTextFile } from "./text-file.ts";
import { limits } from "./vocabulary.ts";

const MAX_OPENAPI_BYTES = 64 * 1024 * 1024;

/** The spec in a document, once nothing is wrong with it. */
export function checkedSpec(document: Document): Spec {
  const spec = shaped(specSchema, document);
  refuseProblems(document, resolveSpec(spec).problems);
  return spec;
}

/** Told by its text, since such a document is often too large to be parsed as a spec. */
function isOpenApi(file: string): boolean {
  try {
    const text = readTextFile(file, MAX_OPENAPI_BYTES);
    return /(^|")(openapi|swagger)"?\s*:\s*["']?[23]/m.test(text);
  } catch {
    return false;
  }
}

/** Reads a spec from JSON or YAML, or from another project's mcp-server.json. */
export async function readSpec(file: string): Promise<Spec> {
  try {
    return await parseSpec(file);
  } catch (error) {
    if (!isOpenApi(file)) throw error;
    throw new UsageError(`${file} is an OpenAPI document. Give it to --openapi instead of --spec.`);
  }
}

/** Reads a user's JSON or YAML file. */
export async function readDocument(file: string): Promise<Document> {
  const text = readTextFile(file, limits.bytes);
  return /\.jsonc?$/i.test(file)
    ? (await import("./json.ts")).parseJson(file, text)
    : (await import("./yaml.ts")).parseYaml(file, text);
}

async function parseSpec(file: string): Promise<Spec> {
  const document = await readDocument(file);
  const { value } = document;
  if (value === null)
    throw new UsageError(`${file}: the file is empty. It needs a name and entities.`);
  const isSettings = typeof value === "object" && "format" in value && "spec" in value;
  return checkedSpec(isSettings ? part(document, "spec") : document);
}
