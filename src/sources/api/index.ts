// An HTTP API that an OpenAPI document describes.

import type { Settings } from "../../settings/schema.ts";
import { UsageError } from "../../system/errors.ts";
import type { ExampleCall, Kind } from "../kind.ts";
import { namesOf } from "../names.ts";
import type { Plan } from "../plan/derive.ts";
import { catalogChanges } from "./changes.ts";
import { apiVariables, credentialAdvice } from "./credentials.ts";
import { sampleCall } from "./document/sample.ts";
import { apiDomain } from "./domain.ts";
import { apiOf, loadCatalog, withCatalog } from "./kept.ts";
import { apiScope } from "./scope.ts";
import { modeOf, nameLengthOf, selectionProblem, servedOperations } from "./selection.ts";
import { readApiSource } from "./source.ts";

/** A write gets no arguments, and the README never shows one where there is a read. */
function exampleCall(settings: Settings, plan: Plan): ExampleCall {
  if (modeOf(settings) === "search") {
    return { name: `${namesOf(settings).prefix}_search`, arguments: { query: "list" } };
  }
  const reads = servedOperations(settings).filter(
    ({ endpoint, effect }) => effect === "read" && endpoint.method !== "HEAD",
  );
  const sample = sampleCall(reads);
  if (!sample) {
    return { name: reads[0]?.name ?? plan.tools[0]?.name ?? "" };
  }
  const values = Object.entries(sample.arguments).filter(([, value]) =>
    /^[\w.@:-]+$/.test(String(value)),
  );
  const texts = values.map(([name, value]) => [name, String(value)]);
  return { name: sample.operation.name, arguments: Object.fromEntries(texts) };
}

/** Neither may change on a later update, or tools would vanish or be renamed. */
function settle(settings: Settings, isNew: boolean): Settings {
  const { catalog, ...options } = apiOf(settings);
  if (isNew && settings.auth === "oauth" && !options.actAs) {
    throw new UsageError(
      "Say whose rights the API is called with. With --act-as server, every caller has those of the server's credentials. With --act-as caller, each has their own, and your provider must exchange tokens.",
    );
  }
  const tools = modeOf(settings);
  const nameLength = tools === "each" ? nameLengthOf(settings) : undefined;
  return { ...settings, openapi: withCatalog({ ...options, tools, nameLength }, catalog) };
}

function problemIn(settings: Settings): string | undefined {
  if (settings.domain || settings.spec) {
    return `"openapi" stands in place of "domain" and "spec". Remove one side.`;
  }
  if (settings.openapi?.actAs === "caller" && settings.auth !== "oauth") {
    return "--act-as caller needs --auth oauth, which gives each caller a token. Without that, use --act-as server.";
  }
  return selectionProblem(settings);
}

function credentialsOf(settings: Settings) {
  const { catalog, actAs } = apiOf(settings);
  return [catalog.security, namesOf(settings).variablePrefix, actAs] as const;
}

/** Only its functions name the modules in LAZY_SOURCES of scripts/build.js, so those load late. */
export const api: Kind = {
  name: "api",
  noun: "an API",
  packages: ["api"],
  offers: [
    {
      label: "An API",
      hint: "from its OpenAPI document",
      flags: async () => (await import("./questions.ts")).askDocument(),
    },
  ],
  ask: async (flags) => (await import("./questions.ts")).askAboutApi(flags),

  read: readApiSource,
  owns: ({ openapi }) => openapi !== undefined,
  load: (settings, dir) => ({
    ...settings,
    openapi: settings.openapi && withCatalog(settings.openapi, loadCatalog(dir, settings)),
  }),
  problemIn,
  settle,
  domainOf: (settings) => apiDomain(settings),

  defaultAccess: "read",
  accessHints: {
    read: "operations that only read",
    write: "add and change too",
    full: "delete too",
  },
  hasStore: false,
  variables: (settings) => apiVariables(...credentialsOf(settings)),
  advice: (settings) => credentialAdvice(...credentialsOf(settings)),

  exampleCall,
  traits: (settings) => [modeOf(settings)],
  scope: (settings, _domain, plan) => ({ api: apiScope(settings, plan) }),
  lossOnLeaving: "the API's tools, and the project's copy of its operations",
  updateWarnings: (old, next) => catalogChanges(old, next),
};
