// What a document says of an operation's successful replies.
import { type Fields, fieldsOf, unlessEmpty } from "./json.ts";
import type { Resolver } from "./references.ts";
import { HEADER_NAME } from "./security.ts";

export interface DeclaredReply {
  responses: Fields[];
  /** The media types to ask for, if not JSON. */
  accept: string | undefined;
  /** In lower case. */
  headers: string[] | undefined;
  /** 201 is the only status. */
  isCreated: boolean;
}

function acceptOf(responses: Fields[]): string | undefined {
  const types = responses
    .flatMap(({ content }) => Object.keys(fieldsOf(content)))
    .filter((type) => /^[ -~]+$/.test(type));
  if (types.some((type) => /^(application\/json\s*(;|$)|\*\/\*)/i.test(type))) {
    return undefined;
  }
  const json = types.filter((type) => /json/i.test(type));
  return [...new Set(json.length > 0 ? json : types)].join(", ") || undefined;
}

export function replyOf(operation: Fields, resolver: Resolver): DeclaredReply {
  const successes = Object.entries(fieldsOf(operation.responses)).filter(([status]) =>
    status.startsWith("2"),
  );
  const responses = successes.map(([, response]) => resolver.resolve(response));
  const headers = responses
    .flatMap((response) => Object.keys(fieldsOf(response.headers)))
    .filter((name) => HEADER_NAME.test(name))
    .map((name) => name.toLowerCase());
  return {
    responses,
    accept: acceptOf(responses),
    headers: unlessEmpty([...new Set(headers)]),
    isCreated: successes.map(([status]) => status).join() === "201",
  };
}
