// What a model gets of a reply. The body is never held to the document's schema: real APIs drift.
import { STATUS_CODES } from "node:http";
import { type Content, Refusal, Reply } from "../mcp/index.ts";
import { hideSecrets, listSecrets } from "./credentials.ts";
import { decodeBody, isText } from "./decode.ts";
import { type ApiResponse, MAX_REPLY_MIB } from "./http.ts";
import type { Result } from "./schemas.ts";
import { isRecord, textOf } from "./styles.ts";
import { cutToSize, selectFields } from "./trim.ts";

const MAX_BODY_BYTES = 30_000;
const MAX_ERROR_BYTES = 4_000;
const MAX_IMAGE_BYTES = 3 * 1024 * 1024;
const MAX_FILE_BYTES = 1024 * 1024;
const SHOWN_FIELDS = 40;

/** The API's own message, and what can be done about it. */
export function refusalOf({ status, headers, body }: ApiResponse): Refusal {
  const contentType = headers["content-type"] ?? "";
  const lines = [`The API answered ${status} ${STATUS_CODES[status] ?? ""}`.trim()];
  if (body?.length && isText(body, contentType)) {
    lines.push(textOf(cutToSize(decodeBody(body, contentType), MAX_ERROR_BYTES)).trim());
  }
  if (status === 401) {
    lines.push(
      "The server's owner must set valid credentials: MCP_API_TOKEN, or MCP_API_USER and " +
        "MCP_API_PASSWORD, in the server's .env file or in the host's settings.",
    );
  }
  if (/^[\w ,:]{1,40}$/.test(headers["retry-after"] ?? "")) {
    lines.push(`Retry-After: ${headers["retry-after"]}`);
  }
  return new Refusal(lines.join("\n"));
}

function leftOut(status: number, note: string): Reply<Result> {
  return new Reply({ status, truncated: true, note }, []);
}

/** Some APIs say what they have made only in the Location header. */
function emptyReply(status: number, location: string | undefined): Reply<Result> {
  if (!location) {
    return new Reply({ status }, []);
  }
  return new Reply({ status, note: `Location: ${hideSecrets(location)}` }, []);
}

function fileReply(status: number, bytes: Buffer, contentType: string): Reply<Result> {
  const mimeType = /^[\w.+-]+\/[\w.+-]+/.exec(contentType)?.[0] ?? "application/octet-stream";
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(mimeType);
  const about = `The reply is ${bytes.length} bytes of ${mimeType}`;
  if (bytes.length > (isImage ? MAX_IMAGE_BYTES : MAX_FILE_BYTES)) {
    return leftOut(status, `${about}, which is too large to pass on.`);
  }
  if (listSecrets().some((secret) => bytes.includes(secret))) {
    return leftOut(status, `${about}, and is withheld since it holds a credential.`);
  }

  const data = bytes.toString("base64");
  const content: Content = isImage
    ? { type: "image", data, mimeType }
    : { type: "resource", resource: { uri: "api://reply", mimeType, blob: data } };
  return new Reply({ status, note: `${about}, attached to this result.` }, [content]);
}

function cutNote(whole: unknown, kept: unknown): string {
  const isList = Array.isArray(whole) && Array.isArray(kept);
  const cut = isList ? `to the first ${kept.length} of ${whole.length} items` : "short";
  const sample: unknown = isList ? whole[0] : whole;
  const fields = isRecord(sample) ? Object.keys(sample).slice(0, SHOWN_FIELDS).join(", ") : "";
  const choice = fields && ` Its fields include: ${cutToSize(fields, 1000)}.`;
  return (
    `The body was cut ${cut}. To get the rest, ask for smaller pages, ` +
    `or name only the fields that you need in reply_fields.${choice}`
  );
}

export function replyOf({ status, headers, body }: ApiResponse, fields: string[]): Reply<Result> {
  const contentType = headers["content-type"] ?? "";
  if (!body) {
    return leftOut(
      status,
      `The reply is over ${MAX_REPLY_MIB} MiB and was not read. Ask for less.`,
    );
  }
  if (body.length === 0) {
    return emptyReply(status, headers.location);
  }
  if (!isText(body, contentType)) {
    return fileReply(status, body, contentType);
  }

  const decoded = decodeBody(body, contentType);
  const whole = fields.length > 0 ? selectFields(decoded, fields) : decoded;
  const kept = cutToSize(whole, MAX_BODY_BYTES);
  if (kept === whole) {
    return new Reply({ status, body: whole }, []);
  }
  return new Reply({ status, body: kept, truncated: true, note: cutNote(whole, kept) }, []);
}
