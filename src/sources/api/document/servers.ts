// Which URL an API is at.
import { fieldsOf, listOf, textOf } from "./json.ts";

/** Why text cannot be a base URL, if it cannot. It never repeats the text, which may hold a secret. */
export function baseUrlProblem(text: string): string | undefined {
  if (
    !/^https?:\/\/[^\s/][^\s]*$/i.test(text) ||
    /[{}\\]|%7[bd]/i.test(text) ||
    !URL.canParse(text)
  ) {
    return "must be a whole http or https URL, such as https://api.example.com/v1";
  }
  const { username, password } = new URL(text);
  if (username || password || /[?#]/.test(text)) {
    return "must hold no user, password, query or fragment; credentials go in MCP_API_TOKEN, or in MCP_API_USER and MCP_API_PASSWORD";
  }
}

/** The first server's URL as it is written, with each variable's default. */
export function firstServer(servers: unknown): string | undefined {
  const { url, variables } = fieldsOf(listOf(servers)[0]);
  if (typeof url !== "string") {
    return undefined;
  }
  return url
    .trim()
    .replace(/\{([^{}]*)\}/g, (whole, name: string, offset: number, text: string) => {
      const variable = fieldsOf(fieldsOf(variables)[name]);
      const value = variable.default ?? listOf(variable.enum)[0];
      // A path can do without a part, and a host cannot.
      const isInPath = /^([^/]*\/\/[^/]+)?\/(?!\/)/.test(text.slice(0, offset));
      return value === undefined || (value === "" && !isInPath) ? whole : textOf(value);
    });
}

/** The name of a variable that is still in a server's URL. */
export function unsetVariableIn(server = ""): string | undefined {
  return /(?:\{|%7b)+([ -~]{1,60}?)(?:\}|%7d)/i.exec(server)?.[1];
}

/** A server's whole URL, if it has one. A relative one starts from `base`, and `//host` means TLS. */
export function wholeUrl(server: string, base: string | undefined): string | undefined {
  const written = server.startsWith("//") && !base ? `https:${server}` : server;
  if (/[{}]/.test(written) || !URL.canParse(written, base)) {
    return undefined;
  }
  const url = new URL(written, base).href.replace(/\/+$/, "");
  return baseUrlProblem(url) ? undefined : url;
}
