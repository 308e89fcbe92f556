import { choices } from "../settings/choices.ts";
import type { Settings } from "../settings/schema.ts";
import { settingsOfSources } from "../settings/sources.ts";
import { kindOf } from "../sources/index.ts";

/** Why these settings cannot go together, if they cannot, in the words of where they were given. */
export function contradictionIn(settings: Settings, source: "flags" | "file"): string | undefined {
  const { language, runtime, transport, auth, store, node, data } = settings;
  const kind = kindOf(settings);
  const isFile = source === "file";
  const key = (name: string): string => (isFile ? `"${name}"` : `--${name}`);

  if (transport === "http" && runtime === "stdlib") {
    return isFile
      ? `HTTP needs the SDK. Set "runtime" to "sdk".`
      : "--transport http needs the SDK. Leave out --runtime stdlib or use --transport stdio; `create-mcp-server graduate` moves an existing project to the SDK.";
  }
  if (auth && transport !== "http") {
    return `${key("auth")} applies to HTTP only. Leave it out, or use ${key("transport")} http.`;
  }
  if (settings.sourceName && kind.name === "blank") {
    return "A source is records, files, a database or an API. For a tool of your own, run `create-mcp-server add tool NAME`.";
  }
  if (store && !kind.hasStore) return `${key("store")} does not apply to ${kind.noun}.`;
  if (!store && kind.hasStore) return `This domain needs a store: ${choices.store.join(" or ")}.`;
  if (data && !kind.data) return `"data" does not apply to ${kind.noun}. Remove it.`;
  if (data && store === "postgres") return `A PostgreSQL project has no path. Remove "data".`;
  if ((settings.queries || settings.onlyQueries) && settings.domain !== "database") {
    return `"queries" and "onlyQueries" do not apply to ${kind.noun}. Remove them.`;
  }
  if (settings.documents && settings.domain !== "files") {
    return `"documents" does not apply to ${kind.noun}. Remove it.`;
  }
  for (const list of ["hide", "show"] as const) {
    if (settings[list] && !kind.canHide) return `${key(list)} does not apply to ${kind.noun}.`;
  }
  if (language === "python" && node) return `${key("node")} applies to TypeScript only.`;
  if (language === "typescript" && !node) return `A TypeScript project needs node: "22" or "20".`;
  return kind.problemIn(settings);
}

/** Why these sources cannot be in one project, if they cannot. */
export function crowdingIn(project: Settings): string | undefined {
  const stores = settingsOfSources(project).filter((each) => kindOf(each).name === "records");
  if (stores.length < 2) return;
  return `A project has one record store, and this would give it two. Add the entities to the "spec" that mcp-server.json has, and run \`create-mcp-server update\`.`;
}
