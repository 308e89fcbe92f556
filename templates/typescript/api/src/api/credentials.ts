// Credentials come from the environment alone, go to the API alone, and are hidden in its replies.
import { env } from "../env.ts";
import { Refusal } from "../mcp/index.ts";
import { type ApiRequest, isHeaderText, withQuery } from "./request.ts";
import { TOKEN_PLACE } from "./settings.ts";
import { isRecord, percentEncode } from "./styles.ts";

/** Hiding anything shorter would garble ordinary words. */
const MIN_SECRET_LENGTH = 6;
const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** Their values, such as a date, are no secret and may well stand in the data. */
const PUBLIC_HEADER = /^(accept|content-|user-agent)|version$/;

function readToken(): string | undefined {
  const token = env.MCP_API_TOKEN?.trim();
  if (token && !isHeaderText(token)) {
    throw new Refusal("MCP_API_TOKEN must be one line of ASCII.");
  }
  return token;
}

function readBasic(): string | undefined {
  const { MCP_API_USER: user = "", MCP_API_PASSWORD: password = "" } = env;
  return user || password ? Buffer.from(`${user}:${password}`).toString("base64") : undefined;
}

function readHeaders(): Record<string, string> {
  const refusal = new Refusal(
    'MCP_API_HEADERS must be a JSON object of header names and ASCII text, such as {"X-Team": "7"}.',
  );
  let parsed: unknown;
  try {
    parsed = JSON.parse(env.MCP_API_HEADERS ?? "{}");
  } catch {
    throw refusal;
  }
  if (!isRecord(parsed)) {
    throw refusal;
  }

  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(parsed)) {
    if (!HEADER_NAME.test(name) || typeof value !== "string" || !isHeaderText(value)) {
      throw refusal;
    }
    headers[name.toLowerCase()] = value;
  }
  return headers;
}

function addCookie(headers: Record<string, string>, cookie: string): void {
  headers.cookie = headers.cookie ? `${headers.cookie}; ${cookie}` : cookie;
}

/** An `anonymous` request gets MCP_API_HEADERS alone. */
export function withCredentials(request: ApiRequest, anonymous = false): ApiRequest {
  const token = anonymous ? undefined : readToken();
  const basic = anonymous ? undefined : readBasic();
  const { cookie, ...otherHeaders } = readHeaders();
  const headers = { ...request.headers };
  let { url } = request;

  if (basic) {
    headers.authorization = `Basic ${basic}`;
  }
  if (token && TOKEN_PLACE.in === "query") {
    url = withQuery(url, [`${percentEncode(TOKEN_PLACE.name)}=${percentEncode(token)}`]);
  } else if (token && TOKEN_PLACE.in === "cookie") {
    addCookie(headers, `${TOKEN_PLACE.name}=${token}`);
  } else if (token) {
    const needsScheme = TOKEN_PLACE.name === "Authorization" && !token.includes(" ");
    headers[TOKEN_PLACE.name.toLowerCase()] = needsScheme ? `Bearer ${token}` : token;
  }
  if (cookie) {
    addCookie(headers, cookie);
  }
  return { ...request, url, headers: { ...headers, ...otherHeaders } };
}

/** A redirect may repeat the query that it answers, token and all. */
export function withoutToken(url: URL): URL {
  const token = readToken();
  const pairs = url.search.slice(1).split("&");
  const stripped = new URL(url);
  stripped.search = pairs
    .filter((pair) => new URLSearchParams(pair).get(TOKEN_PLACE.name) !== token)
    .join("&");
  return stripped;
}

/** Each credential in the forms in which an API might echo it, the longest first. */
export function listSecrets(): string[] {
  const headerValues = Object.entries(readHeaders())
    .filter(([name]) => !PUBLIC_HEADER.test(name))
    .map(([, value]) => value);
  const withoutSchemes = [readToken() ?? "", ...headerValues].map((value) =>
    value.replace(/^\w+ /, ""),
  );
  return [...withoutSchemes, env.MCP_API_PASSWORD ?? "", readBasic() ?? ""]
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .flatMap((secret) => [secret, percentEncode(secret)])
    .sort((a, b) => b.length - a.length);
}

export function hideSecrets(text: string, secrets = listSecrets()): string {
  return secrets.reduce((hidden, secret) => hidden.replaceAll(secret, "[hidden]"), text);
}
