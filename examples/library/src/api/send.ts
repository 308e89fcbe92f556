// Sends a request within a time limit, following redirects and waiting out a busy API.
import { setTimeout as sleep } from "node:timers/promises";
import { env } from "../env.ts";
import { Refusal } from "../mcp/index.ts";
import { hideSecrets, withCredentials, withoutCredentials } from "./credentials.ts";
import { type ApiResponse, exchange } from "./http.ts";
import type { ApiRequest } from "./request.ts";

const DEFAULT_SECONDS = 30;
const MAX_RETRIES = 3;
const MAX_REDIRECTS = 5;

/** After these, the API has certainly seen nothing. */
const NOT_CONNECTED = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN)$|CERT/;

interface Limit {
  seconds: number;
  /** In the terms of `Date.now()`. */
  deadline: number;
  /** Aborted at the deadline, or when the call is cancelled. */
  signal: AbortSignal;
}

function readSeconds(): number {
  const seconds = Number(env.MCP_API_TIMEOUT ?? DEFAULT_SECONDS);
  if (!(seconds > 0 && seconds <= 3600)) {
    throw new Refusal("MCP_API_TIMEOUT must be a number of seconds, up to 3600.");
  }
  return seconds;
}

function isRepeatable({ method }: ApiRequest): boolean {
  return method !== "POST" && method !== "PATCH";
}

function failureOf(error: unknown, { method, url }: ApiRequest, limit: Limit): Refusal {
  const { code = "", message } = error as NodeJS.ErrnoException;
  const cause = limit.signal.aborted
    ? `The API at ${url.origin} did not answer within ${limit.seconds} s.`
    : `The request to ${url.origin} failed: ${message || code}.`;
  const isInDoubt = method !== "GET" && method !== "HEAD" && !NOT_CONNECTED.test(code);
  const advice = isInDoubt ? " It may have been applied, so check before you send it again." : "";
  return new Refusal(hideSecrets(cause + advice));
}

/** Retry-After holds seconds or a date. Without it, each wait is twice the one before. */
function millisecondsToWait({ headers }: ApiResponse, retries: number): number {
  const value = headers["retry-after"] ?? "";
  const wait = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isNaN(wait) ? 500 * 2 ** retries : Math.max(wait, 0);
}

async function sendWithRetries(request: ApiRequest, limit: Limit): Promise<ApiResponse> {
  try {
    for (let retries = 0; ; retries++) {
      const response = await exchange(request, limit.signal);
      const isBusy = response.status === 429 || response.status === 503;
      const wait = millisecondsToWait(response, retries);
      const mayRetry = isRepeatable(request) && retries < MAX_RETRIES;
      if (!isBusy || !mayRetry || Date.now() + wait >= limit.deadline) {
        return response;
      }
      await sleep(wait, undefined, { signal: limit.signal });
    }
  } catch (error) {
    throw failureOf(error, request, limit);
  }
}

/** The request that a redirect asks for, if the response is one. */
function redirectOf(request: ApiRequest, { status, headers }: ApiResponse): ApiRequest | undefined {
  const { location } = headers;
  if (![301, 302, 303, 307, 308].includes(status) || !location) {
    return undefined;
  }
  const target = URL.canParse(location, request.url.href) && new URL(location, request.url);
  if (!target || !/^https?:$/.test(target.protocol) || target.username) {
    throw new Refusal(`The API answered ${status}, with a redirect that cannot be followed.`);
  }

  const url = withoutCredentials(target);
  const kept = { ...request.headers };
  if (url.origin !== request.url.origin) {
    delete kept.cookie;
  }
  if (status === 303) {
    delete kept["content-type"];
    return { method: request.method === "HEAD" ? "HEAD" : "GET", url, headers: kept };
  }
  // These two do not say whether the request was carried out.
  if (!isRepeatable(request) && (status === 301 || status === 302)) {
    const answer = `The API answered ${status}, pointing to ${url.origin}${url.pathname}.`;
    throw new Refusal(
      hideSecrets(`${answer} The request was not sent again. Check whether it was applied.`),
    );
  }
  return { ...request, url, headers: kept };
}

async function followRedirects(
  first: ApiRequest,
  anonymous: boolean,
  limit: Limit,
): Promise<ApiResponse> {
  let request = first;
  let isTrusted = true;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    // Once another origin has chosen the way, not even the API itself gets credentials.
    isTrusted &&= request.url.origin === first.url.origin;
    const sent = isTrusted ? withCredentials(request, anonymous) : request;
    const response = await sendWithRetries(sent, limit);
    const next = redirectOf(request, response);
    if (!next) {
      return response;
    }
    request = next;
  }
  throw new Refusal(`The API redirected the request more than ${MAX_REDIRECTS} times.`);
}

export async function send(
  request: ApiRequest,
  anonymous: boolean,
  cancelled: AbortSignal,
): Promise<ApiResponse> {
  const seconds = readSeconds();
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), seconds * 1000);
  const signal = AbortSignal.any([cancelled, timeout.signal]);
  const deadline = Date.now() + seconds * 1000;
  try {
    return await followRedirects(request, anonymous, { seconds, deadline, signal });
  } finally {
    clearTimeout(timer);
  }
}
