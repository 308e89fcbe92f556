// Turns the `Link` header of a page into the arguments for the next.
import type { Arguments, Endpoint, Parameter } from "./endpoint.ts";
import { formPairs } from "./styles.ts";

const LINK = /<([^<>]*)>([^<]*)/g;
const IS_NEXT = /;\s*rel\s*=\s*("([^"]* )?next( [^"]*)?"|next\b)/i;

function readValue(texts: string[], { type, explode }: Parameter): unknown {
  const [text = ""] = texts;
  switch (type) {
    case "number":
      return /^-?\d{1,15}(\.\d+)?$/.test(text) ? Number(text) : text;
    case "boolean":
      return text === "true" || text === "1";
    case "array":
      return explode === false ? text.split(",") : texts;
    default:
      return text;
  }
}

/** Whether an argument, as it was sent, already gives these values in the query. */
function isUnchanged(name: string, given: unknown, parameter: Parameter, texts: string[]): boolean {
  const sent = new URLSearchParams(formPairs(name, given, parameter).join("&"));
  return JSON.stringify(sent.getAll(name)) === JSON.stringify(texts);
}

/** Nothing if there is no next page, or if it differs only in what no argument can say. */
export function nextArguments(
  endpoint: Endpoint,
  args: Arguments,
  linkHeader: string,
): Arguments | undefined {
  const links = [...linkHeader.matchAll(LINK)];
  const target = links.find(([, , attributes = ""]) => IS_NEXT.test(attributes))?.[1] ?? "";
  const query = new URLSearchParams(/\?([^#]*)/.exec(target)?.[1]);

  const changed: Arguments = {};
  for (const [argument, parameter] of Object.entries(endpoint.parameters ?? {})) {
    const name = parameter.name ?? argument;
    const texts = parameter.in === "query" ? query.getAll(name) : [];
    if (texts.length > 0 && !isUnchanged(name, args[argument] ?? null, parameter, texts)) {
      changed[argument] = readValue(texts, parameter);
    }
  }
  return Object.keys(changed).length > 0 ? { ...args, ...changed } : undefined;
}
