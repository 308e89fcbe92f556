// Where a document wants its credentials.
import type { Security, TokenPlace } from "./catalog.ts";
import { compact, type Fields, fieldsOf, isFields, listOf, textOf } from "./json.ts";
import type { Resolver } from "./references.ts";

const BEARER: TokenPlace = { in: "header", name: "Authorization" };
export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;

function schemesOf(resolver: Resolver): Map<string, Fields> {
  const schemes = fieldsOf(fieldsOf(resolver.root.components).securitySchemes);
  return new Map(Object.entries(schemes).map(([name, node]) => [name, resolver.resolve(node)]));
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

/** Every place that a scheme names. A parameter in one of them is a credential, not an argument. */
export function credentialPlaces(resolver: Resolver): TokenPlace[] {
  return [...schemesOf(resolver).values()].flatMap((scheme) => placeOf(scheme) ?? []);
}

export function securityOf(resolver: Resolver, operations: Fields[]): Security {
  const schemes = schemesOf(resolver);
  // Each requirement lists schemes that are needed together.
  const requirements = [resolver.root, ...operations]
    .flatMap((owner) => listOf(owner.security))
    .map((each) =>
      Object.keys(fieldsOf(each))
        .map((name) => schemes.get(name))
        .filter(isFields),
    );
  const required = new Set(requirements.flat());
  const used = [...schemes.values()].filter((each) => required.size === 0 || required.has(each));

  const places = used.flatMap((scheme) => placeOf(scheme) ?? []);
  const token = places.toSorted((a, b) => rankOf(a) - rankOf(b))[0] ?? BEARER;
  const otherHeaders = requirements
    .filter((together) => together.length > 1)
    .flatMap((together) => together.flatMap((scheme) => placeOf(scheme) ?? []))
    .filter((place) => place.in === "header" && place.name !== token.name)
    .map((place) => place.name);
  const basic = places.length > 0 ? "also" : "only";

  return compact({
    token,
    basic: used.some(isBasic) ? basic : undefined,
    otherHeaders: [...new Set(otherHeaders)],
  });
}
