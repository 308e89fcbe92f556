// Each of these gives what is wrong with one reply, if anything.

import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../system/json.ts";
import { objectsIn } from "../client/json.ts";
import type { Message } from "../client/protocol.ts";
import { whyResultIsInvalid } from "./json-schema.ts";
import type { Exchange } from "./types.ts";

/** How a generated server words an exception that it did not expect. */
const CRASH = "The server failed unexpectedly.";

function textsOf(reply: Message | undefined): string[] {
  return objectsIn(reply?.result?.content).flatMap(({ text }) =>
    typeof text === "string" ? [text] : [],
  );
}

export function isCrash(reply: Message | undefined): boolean {
  const texts = reply?.result?.isError ? textsOf(reply) : [String(reply?.error?.message)];
  return texts.some((text) => text.includes(CRASH));
}

export function reportsCrash({ reply, log }: Exchange): string | undefined {
  if (!isCrash(reply)) {
    return undefined;
  }
  return log ? `it crashed. The server's stderr:\n${log}` : "it crashed";
}

export function breaksOutputSchema({ reply, tool }: Exchange): string | undefined {
  const result = reply?.result;
  if (!result || !tool?.outputSchema) {
    return undefined;
  }
  if (result.isError) {
    // The official SDKs catch such a result themselves, and send this refusal in its place.
    return textsOf(reply).find((text) => text.includes("Output validation error"));
  }
  if (result.structuredContent === undefined) {
    return "structuredContent is missing";
  }
  return whyResultIsInvalid(tool.outputSchema, result.structuredContent);
}

export function lacksTextCopy({ reply, tool }: Exchange): string | undefined {
  const structured = reply?.result?.structuredContent;
  // FastMCP wraps a result that is no object, and shows it bare in the text.
  const isWrapped = "x-fastmcp-wrap-result" in (tool?.outputSchema ?? {});
  if (structured === undefined || structured === null || isWrapped) {
    return undefined;
  }
  const isCopied = textsOf(reply).some((text) => isDeepStrictEqual(parseJson(text), structured));
  return isCopied ? undefined : "no text block holds structuredContent as JSON";
}

export function omitsFieldName({ reply, field = "" }: Exchange): string | undefined {
  const isNamed = textsOf(reply).some((text) => text.includes(field));
  return isNamed ? undefined : `the refusal does not mention ${field}`;
}

/** Some servers report a failure as an ordinary result, in words alone. */
export function isUnmarkedError(reply: Message | undefined): boolean {
  const [text = ""] = textsOf(reply);
  const { isError, structuredContent } = reply?.result ?? {};
  return !isError && !structuredContent && /^\W*(\w+ ){0,2}(error|failed)\b/i.test(text);
}

export function readsAsUnmarkedError({ reply }: Exchange): string | undefined {
  return isUnmarkedError(reply) ? "the result reads as an error, but has no isError" : undefined;
}
