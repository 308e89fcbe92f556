// Reads a reply's bytes as JSON or text, with credentials hidden and large integers kept exact.
import { isUtf8 } from "node:buffer";
import { hideSecrets, listSecrets } from "./credentials.ts";
import { isRecord } from "./styles.ts";

const TEXT_TYPE = /^text\/|json|xml|yaml|javascript|urlencoded|charset=/i;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

export function isText(bytes: Buffer, contentType: string): boolean {
  if (TEXT_TYPE.test(contentType)) {
    return true;
  }
  return (
    !/^(image|audio|video)\/|pdf|octet/i.test(contentType) && isUtf8(bytes) && !bytes.includes(0)
  );
}

function decodeText(bytes: Buffer, contentType: string): string {
  const charset = /charset="?([\w-]+)/i.exec(contentType)?.[1];
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}

/** Most JSON parsers, a host's included, would round an integer above 2^53. A string is safe. */
function quoteLargeIntegers(json: string): string {
  return json.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

function hideInValue(value: unknown, secrets: string[]): unknown {
  if (typeof value === "string") {
    return hideSecrets(value.toWellFormed(), secrets);
  }
  if (Array.isArray(value)) {
    return value.map((item) => hideInValue(item, secrets));
  }
  if (!isRecord(value)) {
    return value;
  }
  const members = Object.entries(value).map(([key, item]) => [
    hideSecrets(key, secrets),
    hideInValue(item, secrets),
  ]);
  return Object.fromEntries(members);
}

/** The parsed JSON or, if it is none, the text. */
export function decodeBody(bytes: Buffer, contentType: string): unknown {
  const text = decodeText(bytes, contentType);
  const secrets = listSecrets();
  if (contentType && !/json/i.test(contentType)) {
    return hideSecrets(text, secrets);
  }
  try {
    const value = JSON.parse(text);
    return hideInValue(/\d{16}/.test(text) ? JSON.parse(quoteLargeIntegers(text)) : value, secrets);
  } catch {
    return hideSecrets(text, secrets);
  }
}
