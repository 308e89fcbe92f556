// Finding the values that must not be shown, and hiding them in what a server says.

import { unescape as percentDecode } from "node:querystring";
import { isObject, parseJson } from "../../system/json.ts";

/** Anything shorter would hide ordinary words, and protects nothing. */
const SHORTEST_SECRET = 4;
/** A variable that only sounds like a secret may hold a setting, such as "true". */
const SHORTEST_GUESS = 8;
const SOUNDS_SECRET = /(^|_)(TOKEN|SECRET|PASSWORD|PASSWD|PASS|KEY|APIKEY|CREDENTIALS?)$/i;
const URL_PASSWORD = /:\/\/[^/:@\s]*:([^/\s]+)@/;

/** `declared` names the variables that are known to be secret. */
export function secretsInEnvironment(env: NodeJS.ProcessEnv, declared: string[]): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if (/^MCP_\w+_HEADERS$/.test(name)) {
      return Object.values(parseJson(value) ?? {}).map((each) => credentialIn(String(each)));
    }
    const isDeclared =
      declared.includes(name) || ["MCP_TOKEN", "MCP_STATE_KEY", "MCP_API_PASSWORD"].includes(name);
    const isGuessed = SOUNDS_SECRET.test(name) && value.length >= SHORTEST_GUESS;
    return [...(isDeclared || isGuessed ? [value] : []), ...passwordsIn(value)];
  });
}

/** The password of a URL, as it is written there and as it is used. */
export function passwordsIn(text: string): string[] {
  const written = URL_PASSWORD.exec(text)?.[1];
  return written ? [written, percentDecode(written)] : [];
}

/** A header's value without its scheme, since a server may quote the credential alone. */
export function credentialIn(headerValue: string): string {
  return headerValue.replace(/^(Bearer|Basic) +/i, "");
}

/** Each value in the spellings that it may come back in, the longest first. */
export function spellingsOf(secrets: string[]): string[] {
  const spellings = secrets
    .flatMap((secret) => [secret, ...secret.split("\n")])
    .map((secret) => secret.trim())
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret)]);
  return [...new Set(spellings)].sort((a, b) => b.length - a.length);
}

/** A server may quote a credential back, and a quotation may have been cut in the middle of it. */
export function hideSecrets(text: string, secrets: string[]): string {
  let safe = text;
  for (const secret of secrets) {
    safe = safe.replaceAll(secret, "[hidden]");
  }
  if (!safe.includes("…")) {
    return safe;
  }

  for (const secret of secrets) {
    for (let length = secret.length - 1; length >= SHORTEST_SECRET; length--) {
      safe = safe.replaceAll(`${secret.slice(0, length)}…`, "[hidden]…");
    }
  }
  return safe;
}

/** Hides them in each string of a JSON value, which so keeps its shape. */
export function hideSecretsIn<Value>(value: Value, secrets: string[]): Value {
  if (typeof value === "string") {
    return hideSecrets(value, secrets) as Value;
  }
  if (Array.isArray(value)) {
    return value.map((item) => hideSecretsIn(item, secrets)) as Value;
  }
  if (!isObject(value)) {
    return value;
  }

  const entries = Object.entries(value).map(([key, inner]) => [
    secrets.includes(key) ? "[hidden]" : key,
    hideSecretsIn(inner, secrets),
  ]);
  return Object.fromEntries(entries);
}
