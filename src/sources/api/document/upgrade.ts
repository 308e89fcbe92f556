// Brings Swagger 2.0 to OpenAPI 3. The rest reads 3.0 and 3.1 alike, since real documents mix them.
import { isObject } from "../../../system/json.ts";
import { type Fields, fieldsOf, listOf, textOf } from "./json.ts";
import { Resolver } from "./references.ts";

/** The upgrader has no style for tabs, and takes a list in a form for repeated fields. */
function withListStyle(parameter: Fields): Fields {
  if (parameter.type !== "array") {
    return parameter;
  }
  if (parameter.in === "query" && parameter.collectionFormat === "tsv") {
    return { ...parameter, style: "tabDelimited", explode: false };
  }
  return { collectionFormat: "csv", ...parameter };
}

/** The upgrader does not follow references to other files, and changes shared objects in place. */
function withOwnParameters(node: unknown, resolver: Resolver): Fields {
  const owner = resolver.resolveIfSound(node);
  const parameters = listOf(owner.parameters).map((each) => resolver.resolveIfSound(each));
  return { ...owner, parameters: structuredClone(parameters.map(withListStyle)) };
}

function resolvedPathItem(node: unknown, resolver: Resolver): Fields {
  const item = withOwnParameters(node, resolver);
  for (const [key, operation] of Object.entries(item)) {
    if (isObject(operation) && !key.startsWith("x-")) {
      item[key] = withOwnParameters(operation, resolver);
    }
  }
  return item;
}

/** Credentials should not travel in the clear where the API offers better. */
function schemeOf(document: Fields, location: string): string {
  const schemes = listOf(document.schemes);
  if (schemes.length > 0) {
    return schemes.includes("https") ? "https" : "http";
  }
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])(:|$)/.test(textOf(document.host));
  return isLocal || location.startsWith("http:") ? "http" : "https";
}

export async function upgradeSwagger(document: Fields, location: string): Promise<Fields> {
  const { upgradeFromTwoToThree } = await import("@scalar/openapi-upgrader/2.0-to-3.0");
  const resolver = new Resolver(document);
  const paths = Object.entries(fieldsOf(document.paths))
    .filter(([path]) => !path.startsWith("x-"))
    .map(([path, item]) => [path, resolvedPathItem(item, resolver)]);

  const upgraded = upgradeFromTwoToThree({
    ...document,
    swagger: "2.0",
    schemes: [schemeOf(document, location)],
    paths: Object.fromEntries(paths),
  });
  return fieldsOf(upgraded);
}
