// Writes the argument `body` in its media type.
import { randomUUID } from "node:crypto";
import { Refusal } from "../mcp/index.ts";
import type { BodyField, RequestBody } from "./endpoint.ts";
import { formPairs, isRecord, textOf } from "./styles.ts";

const DATA_URL = /^data:(?<type>[\w.+-]+\/[\w.+-]+)?(?<options>;[^,]*)?;base64,/;
const ANY_FILE = "application/octet-stream";

export interface EncodedBody {
  contentType: string;
  bytes: Buffer;
}

interface Part {
  bytes: Buffer;
  type?: string;
  fileName?: string;
}

/** Base64, either bare or as a data URL, which can also give the file's type and name. */
function decodeFile(label: string, value: unknown): Part {
  const text = textOf(value);
  const prefix = DATA_URL.exec(text);
  const base64 = text
    .slice(prefix?.[0].length)
    .replace(/\s/g, "")
    .replace(/={1,2}$/, "");
  if (/[^\w+/-]/.test(base64) || base64.length % 4 === 1) {
    throw new Refusal(`${label} must be a file's content in base64.`);
  }

  const { type, options = "" } = prefix?.groups ?? {};
  const fileName = /;name=([^;]+)/.exec(options)?.[1];
  return { bytes: Buffer.from(base64, "base64"), type, fileName };
}

function fieldsOf(value: unknown): [string, unknown][] {
  if (!isRecord(value)) {
    throw new Refusal("body must be an object, since it is sent as a form.");
  }
  return Object.entries(value);
}

function encodeForm(value: unknown, { fields = {} }: RequestBody): Buffer {
  const pairs = fieldsOf(value).flatMap(([name, item]) => {
    const field = fields[name] ?? {};
    const isJson = isRecord(item) && !field.style && !field.mediaType;
    return formPairs(name, isJson ? textOf(item) : item, field);
  });
  return Buffer.from(pairs.join("&"));
}

/** A list of files or of plain values gives one part for each. Anything deeper is JSON. */
function partsOfField(name: string, value: unknown, field: BodyField): Part[] {
  const items = Array.isArray(value) ? value : [value];
  if (field.file) {
    return items
      .filter((item) => item !== null)
      .map((item) => {
        const { bytes, type = field.mediaType, fileName } = decodeFile(`body.${name}`, item);
        return { bytes, type: type ?? ANY_FILE, fileName: fileName ?? name };
      });
  }

  const isNested = items.some((item) => typeof item === "object" && item !== null);
  if (isNested || field.mediaType?.includes("json")) {
    return [{ bytes: Buffer.from(textOf(value)), type: field.mediaType ?? "application/json" }];
  }
  const texts = field.explode === false ? [items.map(textOf).join(",")] : items.map(textOf);
  return texts.map((text) => ({ bytes: Buffer.from(text), type: field.mediaType }));
}

function quoted(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, (character) => encodeURIComponent(character))}"`;
}

function encodeMultipart(value: unknown, { fields = {} }: RequestBody): EncodedBody {
  const boundary = randomUUID();
  const chunks: Buffer[] = [];
  for (const [name, item] of fieldsOf(value)) {
    for (const { bytes, type, fileName } of partsOfField(name, item, fields[name] ?? {})) {
      const file = fileName ? `; filename=${quoted(fileName)}` : "";
      const lines = [
        `--${boundary}`,
        `Content-Disposition: form-data; name=${quoted(name)}${file}`,
      ];
      if (type) {
        lines.push(`Content-Type: ${type}`);
      }
      chunks.push(Buffer.from(`${lines.join("\r\n")}\r\n\r\n`), bytes, Buffer.from("\r\n"));
    }
  }
  chunks.push(Buffer.from(`--${boundary}--\r\n`));
  return { contentType: `multipart/form-data; boundary=${boundary}`, bytes: Buffer.concat(chunks) };
}

export function encodeBody(value: unknown, body: RequestBody): EncodedBody {
  const contentType = body.mediaType;
  if (body.file) {
    const { bytes, type = contentType } = decodeFile("body", value);
    return { contentType: contentType === ANY_FILE ? type : contentType, bytes };
  }
  if (contentType === "multipart/form-data") {
    return encodeMultipart(value, body);
  }
  if (contentType === "application/x-www-form-urlencoded") {
    return { contentType, bytes: encodeForm(value, body) };
  }
  const isJson = /[/+]json\s*(;|$)/i.test(contentType);
  return { contentType, bytes: Buffer.from(isJson ? JSON.stringify(value) : textOf(value)) };
}
