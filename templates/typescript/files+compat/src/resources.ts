// Kept for your files that import it. Import from "./files/index.ts" instead.
import * as files from "./files/index.ts";
import type { Body, Context, Stop, Values } from "./mcp/types.ts";

export { completePath, listResources as listFiles, uriOf } from "./files/index.ts";

export async function readFile({ path = "" }: Values, { signal }: Context): Promise<Body> {
  return files.readResource(files.locateFile(path), signal);
}

export function watchFile({ path = "" }: Values, changed: () => void): Stop {
  return files.watchFile(path, changed);
}
