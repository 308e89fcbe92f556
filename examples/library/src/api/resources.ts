// Reads an endpoint as a resource.
import type { Body, Context } from "../mcp/index.ts";
import { type Arguments, callApi, type Endpoint } from "./index.ts";

export async function readApi(
  endpoint: Endpoint,
  variables: Arguments,
  context: Context,
): Promise<Body> {
  const { data, content } = await callApi(endpoint, variables, context);
  const [file] = content;
  if (file?.type === "image") {
    return { blob: file.data, mimeType: file.mimeType };
  }
  if (file?.type === "resource" && "blob" in file.resource) {
    return { blob: file.resource.blob, mimeType: file.resource.mimeType };
  }

  // Only the whole result can say that its body was cut.
  const value = data.truncated ? data : (data.body ?? "");
  if (typeof value === "string") {
    return { text: value, mimeType: "text/plain" };
  }
  return { text: JSON.stringify(value), mimeType: "application/json" };
}
