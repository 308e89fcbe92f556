// What keeps a source's tools, variables, files and URIs apart from those of the others.
import type { Settings } from "../settings/schema.ts";

export interface Names {
  /** Absent for a project's first source. */
  name: string | undefined;
  /** Its folder under src/, and the first word of its built-in tools: `database` or `shop`. */
  prefix: string;
  /** Stands before a name that the first source has bare, such as a prompt's: nothing or `shop_`. */
  own: string;
  /** `MCP_API` or `MCP_SHOP`. */
  variablePrefix: string;
  /** Of its resources. */
  scheme: string;
  /** Holds its sample or its store. It is not below data/, which the first source may serve. */
  dataFolder: string;
}

export function namesOf(settings: Pick<Settings, "sourceName" | "domain" | "openapi">): Names {
  const { sourceName: name, domain, openapi } = settings;
  const isListed = domain === "files" || domain === "database";
  const prefix = name ?? (openapi ? "api" : isListed ? domain : "store");
  return {
    name,
    prefix,
    own: name ? `${name}_` : "",
    variablePrefix: `MCP_${prefix.toUpperCase()}`,
    scheme: prefix === "files" ? "file" : prefix.replaceAll("_", "-"),
    dataFolder: name ? `${name}-data` : "data",
  };
}
