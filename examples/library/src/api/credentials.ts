// Credentials come from the environment alone, go to the API alone, and are hidden in its replies.
import { env } from "../env.ts";
import { Refusal } from "../mcp/index.ts";
import { type ApiRequest, isHeaderText, withQuery } from "./request.ts";
import { TOKEN_PLACE } from "./settings.ts";
import { isRecord, percentEncode } from "./styles.ts";

/** Hiding anything shorter would garble ordinary words. */
const MIN_SECRET_LENGTH = 6;
const HEADER_NAME = /^\??[\w!#$%&'*+.^`|~-]+$/;
/** Their values, such as a date, are no secret and may well stand in the data. */
const PUBLIC_HEADER = /^(accept|content-|user-agent)|version$/;

/** The name is a header's in lower case or, after a `?`, a query parameter's. */
type Credential = [name: string, value: string];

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
    headers[name.startsWith("?") ? name : name.toLowerCase()] = value;
  }
  return headers;
}

function placeToken(token: string): Credential {
  const { in: location, name } = TOKEN_PLACE;
  if (location === "query") {
    return [`?${name}`, token];
  }
  if (location === "cookie") {
    return ["cookie", `${name}=${token}`];
  }
  const needsScheme = name === "Authorization" && !token.includes(" ");
  return [name.toLowerCase(), needsScheme ? `Bearer ${token}` : token];
}

/** An `anonymous` request gets MCP_API_HEADERS alone. */
function listCredentials(anonymous: boolean): Credential[] {
  const basic = anonymous ? undefined : readBasic();
  const token = anonymous ? undefined : readToken();
  const credentials: Credential[] = [];
  if (basic) {
    credentials.push(["authorization", `Basic ${basic}`]);
  }
  if (token) {
    credentials.push(placeToken(token));
  }
  return [...credentials, ...Object.entries(readHeaders())];
}

export function withCredentials(request: ApiRequest, anonymous = false): ApiRequest {
  const headers = { ...request.headers };
  const query: string[] = [];
  for (const [name, value] of listCredentials(anonymous)) {
    if (name.startsWith("?")) {
      query.push(`${percentEncode(name.slice(1))}=${percentEncode(value)}`);
    } else if (name === "cookie" && headers.cookie) {
      headers.cookie += `; ${value}`;
    } else {
      headers[name] = value;
    }
  }
  return { ...request, url: withQuery(request.url, query), headers };
}

/** A redirect may repeat the query that it answers, credentials and all. */
export function withoutCredentials(url: URL): URL {
  const credentials = new Map(listCredentials(false));
  const isCredential = (pair: string): boolean =>
    [...new URLSearchParams(pair)].some(([name, value]) => credentials.get(`?${name}`) === value);
  const pairs = url.search.slice(1).split("&");
  const stripped = new URL(url);
  stripped.search = pairs.filter((pair) => !isCredential(pair)).join("&");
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
