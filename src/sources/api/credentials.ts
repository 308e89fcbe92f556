// The variables of an API's server, and what to put in them.

import type { Choice } from "../../settings/choices.ts";
import type { Variable } from "../../settings/project.ts";
import type { Security } from "./document/catalog.ts";
import { trimmedText } from "./document/text.ts";

function usualPlacement({ token }: Security): string {
  if (token.name === "Authorization") {
    return 'as "Authorization: Bearer TOKEN", unless you start it with another scheme and a space';
  }
  return token.in === "query"
    ? `as the query parameter ${trimmedText(token.name, 100)}`
    : `in the ${token.name} ${token.in}`;
}

function tokenPlacement(security: Security): string {
  const exception = security.varies ? ", or where an operation's own scheme wants it" : "";
  return usualPlacement(security) + exception;
}

/** Such as `{"X-Team": "..."}`, or nothing if the token is enough. */
function otherHeadersExample({ otherHeaders }: Security): string | undefined {
  const members = otherHeaders.map((name) => `${JSON.stringify(name)}: "..."`);
  const legend = otherHeaders.some((name) => name.startsWith("?"))
    ? ", where ? means the query"
    : "";
  return members.length > 0 ? `{${members.join(", ")}}${legend}` : undefined;
}

type ActAs = Choice<"actAs"> | undefined;

/** Each is a name, what it is for, and whether it is a secret. */
function signInVariables({ oauth = {} }: Security, actAs: ActAs): [string, string, boolean][] {
  const { tokenUrl, discoveryUrl, login, scopes = [] } = oauth;
  const unless = (known: unknown) => (known ? ", in place of the document's." : ".");
  const some = scopes.slice(0, 5).join(" ");
  const forLogin: [string, string, boolean][] = [
    [
      "AUTHORIZE_URL",
      `Where login sends the browser${unless(login?.authorizeUrl ?? discoveryUrl)}`,
      false,
    ],
    ["LOGIN_FILE", "Where the login is kept, in place of .mcp-server.logins/.", false],
  ];
  return [
    ["CLIENT_ID", "To sign in with OAuth: the id of this server's client at the provider.", false],
    ["CLIENT_SECRET", "The secret of that client, if it has one.", true],
    ["SCOPES", `The scopes to ask for, with spaces between${some && `, such as ${some}`}.`, false],
    ["AUDIENCE", "What the provider calls the API, if it needs to be told.", false],
    ["TOKEN_URL", `Where the provider gives tokens${unless(tokenUrl ?? discoveryUrl)}`, false],
    ...(actAs === "caller" ? [] : forLogin),
  ];
}

/** All are optional: many APIs answer some requests without credentials, and say which they want. */
export function apiVariables(security: Security, prefix: string, actAs?: ActAs): Variable[] {
  const example = otherHeadersExample(security);
  const wanted = example ? ` The API asks for ${example}.` : "";
  const variable = (name: string, description: string, secret: boolean): Variable => {
    return { name: `${prefix}_${name}`, description, secret, optional: true };
  };
  return [
    variable("TOKEN", `A token or API key. It is sent ${tokenPlacement(security)}.`, true),
    variable("USER", "The user, for HTTP basic authentication.", false),
    variable("PASSWORD", "The password, for HTTP basic authentication.", true),
    variable("HEADERS", `More headers for every request, as a JSON object.${wanted}`, true),
    variable("URL", "The API's base URL, in place of the built-in one.", false),
    variable("TIMEOUT", "The seconds that a call may take, with retries. Default 30.", false),
    ...signInVariables(security, actAs).map((each) => variable(...each)),
  ];
}

export function credentialAdvice(security: Security, prefix: string, actAs?: ActAs): string {
  const { basic, oauth } = security;
  const place =
    "Credentials go in the project's .env file, which Git ignores; .env.example shows how.";
  if (actAs === "caller") {
    const url = oauth?.tokenUrl || oauth?.discoveryUrl ? "" : ` Set ${prefix}_TOKEN_URL too.`;
    return `Each caller's token is exchanged for one of the API's, and is never passed on. Put a client that may exchange tokens in ${prefix}_CLIENT_ID and ${prefix}_CLIENT_SECRET, and the API's name at the provider in ${prefix}_AUDIENCE.${url}\n${place}`;
  }
  const example = otherHeadersExample(security);
  const login = `${prefix}_USER and ${prefix}_PASSWORD`;
  const token = `Put the API's token or key in ${prefix}_TOKEN. It is sent ${tokenPlacement(security)}.`;
  return [
    basic === "only" ? `Put your user and password for the API in ${login}.` : token,
    basic === "also" && `Or put a user and password in ${login}.`,
    example && `The API asks for more than that: set ${prefix}_HEADERS to ${example}.`,
    oauth &&
      `Or sign in with OAuth: set ${prefix}_CLIENT_ID, and then set ${prefix}_CLIENT_SECRET or use the login command.`,
    place,
  ]
    .filter(Boolean)
    .join("\n");
}
