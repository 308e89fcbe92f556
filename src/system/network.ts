// Requests that honour the usual variables for a proxy and a private certificate authority.
import { readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { UsageError } from "./errors.ts";

const CA_FILES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE"];

let chosen: Promise<typeof fetch> | undefined;

function proxyIn(...names: string[]): string {
  const variables = names.flatMap((name) => [name, name.toUpperCase()]);
  const variable = variables.find((each) => process.env[each]);
  const written = variable && process.env[variable]?.trim();
  if (!written) {
    return "";
  }
  const url = written.includes("://") ? written : `http://${written}`;
  // The message does not repeat the URL, which may hold a password.
  if (!/^(https?|socks5?):/i.test(url) || !URL.canParse(url)) {
    throw new UsageError(`${variable} must be a proxy's URL, such as http://proxy:3128`);
  }
  return url;
}

/** As in OpenSSL, what cannot be read is passed over, and a server that needed it is refused. */
function readable<Content>(read: () => Content[]): Content[] {
  try {
    return read();
  } catch {
    return [];
  }
}

function ownAuthorities(): string[] {
  const folders = process.env.SSL_CERT_DIR?.split(path.delimiter) ?? [];
  const files = [
    ...CA_FILES.flatMap((name) => process.env[name] || []),
    ...folders.flatMap((folder) =>
      readable(() => readdirSync(folder)).map((name) => path.join(folder, name)),
    ),
  ];
  return files.flatMap((file) => readable(() => [readFileSync(file, "utf8")]));
}

async function chooseFetch(): Promise<typeof fetch> {
  const httpProxy = proxyIn("http_proxy", "all_proxy");
  const httpsProxy = proxyIn("https_proxy", "all_proxy");
  const authorities = ownAuthorities();
  if (!httpProxy && !httpsProxy && authorities.length === 0) {
    return fetch;
  }

  // Node reads this one by itself, but not once it is given a list.
  const extra = readable(() => [readFileSync(process.env.NODE_EXTRA_CA_CERTS ?? "", "utf8")]);
  const { fetchWith } = await import("./proxied-fetch.ts");
  return fetchWith({ httpProxy, httpsProxy }, [...extra, ...authorities]);
}

export async function fetchFromHere(url: string | URL, init: RequestInit): Promise<Response> {
  chosen ??= chooseFetch();
  return (await chosen)(url, init);
}
