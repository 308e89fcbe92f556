// Where a document wants its credentials.
import { isObject } from "../../../system/json.ts";
import type { Endpoint, Security, TokenPlace } from "./catalog.ts";
import type { Found } from "./found.ts";
import { compact, type Fields, fieldsOf, listOf, textOf } from "./json.ts";
import { oauthOf } from "./oauth.ts";
import type { Resolver } from "./references.ts";

const BEARER: TokenPlace = { in: "header", name: "Authorization" };
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** In lower case. It leaves out the tokens of paging, such as `page_token`. */
const KEY_NAME =
  /^(authorization|token)$|(api[-_]?(key|token)|(access|auth|private)[-_]?token|subscription-key)$/;

interface KeyParameter {
  place: TokenPlace;
  isRequired: boolean;
}

function schemesOf(resolver: Resolver): Map<string, Fields> {
  const schemes = fieldsOf(fieldsOf(resolver.root.components).securitySchemes);
  return new Map(
    Object.entries(schemes).map(([name, node]) => [name, resolver.resolveIfSound(node)]),
  );
}

function isBasic(scheme: Fields): boolean {
  return scheme.type === "http" && /^basic$/i.test(textOf(scheme.scheme));
}

function placeOf(scheme: Fields): TokenPlace | undefined {
  if (scheme.type !== "apiKey") {
    return isBasic(scheme) || scheme.type === "mutualTLS" ? undefined : BEARER;
  }
  const name = textOf(scheme.name);
  if (scheme.in === "query" && name) {
    return { in: "query", name };
  }
  if ((scheme.in === "header" || scheme.in === "cookie") && HEADER_NAME.test(name)) {
    return scheme.in === "header" && /^authorization$/i.test(name)
      ? BEARER
      : { in: scheme.in, name };
  }
}

/** A query is the last resort, since URLs end up in logs. */
function rankOf(place: TokenPlace): number {
  return place === BEARER ? 0 : ["header", "cookie", "query"].indexOf(place.in) + 1;
}

function isSamePlace(a: TokenPlace, b: TokenPlace): boolean {
  return a.in === b.in && a.name.toLowerCase() === b.name.toLowerCase();
}

function placesOf(schemes: Fields[]): TokenPlace[] {
  return schemes.flatMap((scheme) => placeOf(scheme) ?? []);
}

/** Many documents declare a key as a parameter of most operations, and not as a scheme. */
function keyParameters(found: Found[], resolver: Resolver): KeyParameter[] {
  const uses = new Map<string, Fields[]>();
  for (const { item, operation } of found) {
    for (const node of [...listOf(item.parameters), ...listOf(operation.parameters)]) {
      const parameter = resolver.resolveIfSound(node);
      const name = textOf(parameter.name).toLowerCase();
      if (parameter.in !== "path" && KEY_NAME.test(name)) {
        const parameters = uses.get(name) ?? [];
        parameters.push(parameter);
        uses.set(name, parameters);
      }
    }
  }

  const common = [...uses.values()].filter(({ length }) => length > Math.max(found.length / 2, 1));
  return common.flat().flatMap((parameter) => {
    const place = placeOf({ ...parameter, type: "apiKey" });
    return place ? { place, isRequired: parameter.required === true } : [];
  });
}

/** How MCP_API_HEADERS names a place. */
function headerNameOf(place: TokenPlace): string {
  return { header: place.name, query: `?${place.name}`, cookie: "Cookie" }[place.in];
}

export interface Credentials {
  security: Security;
  /** A parameter in one of these places is a credential, and not an argument. */
  places: TokenPlace[];
  /** The ways to sign an operation's requests, if the API's usual one is not among them. */
  waysOf(operation: Fields): Endpoint["security"];
}

/** Each requirement lists the schemes that are needed together. */
function requirementsIn(security: unknown, schemes: Map<string, Fields>): Fields[][] {
  return listOf(security).map((each) =>
    Object.keys(fieldsOf(each))
      .map((name) => schemes.get(name))
      .filter(isObject),
  );
}

function bestOf(places: TokenPlace[]): TokenPlace | undefined {
  return places.toSorted((a, b) => rankOf(a) - rankOf(b))[0];
}

function hasPlace(places: TokenPlace[], wanted: TokenPlace): boolean {
  return places.some((place) => isSamePlace(place, wanted));
}

/** Where the token goes for each requirement, and what else that needs. None if `usual` will do. */
function ownWays(requirements: Fields[][], usual: TokenPlace) {
  const lists = requirements.map(placesOf);
  if (lists.some((places) => hasPlace(places, usual))) {
    return { tokens: [], others: [], takesBasic: false };
  }
  const tokens = lists.flatMap((places) => bestOf(places) ?? []);
  return {
    tokens: tokens.toSorted((a, b) => rankOf(a) - rankOf(b)),
    others: lists.flat().filter((place) => !hasPlace(tokens, place)),
    takesBasic: requirements.flat().some(isBasic),
  };
}

export function credentialsOf(found: Found[], resolver: Resolver): Credentials {
  const schemes = schemesOf(resolver);
  const owners = [resolver.root, ...found.map(({ operation }) => operation)];
  const requirements = owners.flatMap(({ security }) => requirementsIn(security, schemes));
  const required = new Set(requirements.flat());
  const used = [...schemes.values()].filter((each) => required.size === 0 || required.has(each));

  const keys = keyParameters(found, resolver);
  const keyPlaces = keys.map(({ place }) => place);
  const offered = used.length > 0 ? placesOf(used) : keyPlaces;
  const token = bestOf(offered) ?? BEARER;
  const ownWaysOf = ({ security = resolver.root.security }: Fields) =>
    ownWays(requirementsIn(security, schemes), token);
  const unusual = found.map(({ operation }) => ownWaysOf(operation));

  const besideToken = [
    ...requirements.map(placesOf).filter((together) => hasPlace(together, token)),
    ...unusual.map(({ others }) => others),
  ];
  // Beside a bearer, a parameter that is named as a token is another way to send the same one.
  const secondKeys = keys
    .filter(({ place, isRequired }) => isRequired && place.name !== token.name)
    .filter(({ place }) => token !== BEARER || /key$/i.test(place.name));
  const otherHeaders = [...besideToken.flat(), ...secondKeys.map(({ place }) => place)]
    .filter((place) => !isSamePlace(place, token) && HEADER_NAME.test(place.name))
    .map(headerNameOf);
  const basic = offered.length > 0 ? "also" : "only";

  const places = [...placesOf([...schemes.values()]), ...keyPlaces];
  return {
    security: compact({
      token,
      basic: used.some(isBasic) ? basic : undefined,
      otherHeaders: [...new Set(otherHeaders)],
      varies: unusual.some(({ tokens }) => tokens.length > 0) || undefined,
      oauth: oauthOf(used),
    }),
    waysOf(operation) {
      const { tokens, takesBasic } = ownWaysOf(operation);
      // An API that has nothing but basic authentication uses it everywhere.
      const isSpecial = takesBasic && offered.length > 0;
      const ways = [...new Set(tokens), ...(isSpecial ? (["basic"] as const) : [])];
      return ways.length > 0 ? ways : undefined;
    },
    places: [...new Map(places.map((place) => [`${place.in} ${place.name}`, place])).values()],
  };
}
