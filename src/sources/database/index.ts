// A SQL database that the user has: free SQL, saved queries, or both.

import type { ProjectFlags } from "../../settings/flags.ts";
import type { Settings } from "../../settings/schema.ts";
import type { Domain } from "../../settings/spec/domain.ts";
import { typedPath } from "../../system/disk/files.ts";
import { UsageError } from "../../system/errors.ts";
import type { Kind, Subject } from "../kind.ts";
import { listedDomain } from "../listed.ts";
import { namesOf } from "../names.ts";
import { isOffered, resolveQueries, savedQueriesOf } from "./queries.ts";
import { databaseScope, exampleQueryCall } from "./scope.ts";

const listed = listedDomain("database");

async function read(flags: ProjectFlags, before?: Settings): Promise<Subject | undefined> {
  const namesOtherSource = [flags.spec, flags.entity, flags.openapi].some(
    (flag) => flag !== undefined,
  );
  const domain = flags.domain ?? (namesOtherSource ? undefined : before?.domain);
  if (domain !== "database") {
    return undefined;
  }

  let queries = before?.queries;
  if (flags.queries !== undefined) {
    const file = flags.queries.startsWith("~") ? typedPath(flags.queries) : flags.queries;
    const { readQueries } = await import("./read-queries.ts");
    queries = await readQueries(file, flags.store ?? before?.store ?? "sqlite");
  }
  const onlyQueries = (flags.onlyQueries ?? before?.onlyQueries) || undefined;
  if (onlyQueries && !queries) {
    throw new UsageError("--only-queries needs --queries, which names the file that holds them.");
  }
  return { domain, queries, onlyQueries };
}

function problemIn(settings: Settings): string | undefined {
  const { queries = {}, onlyQueries, store = "sqlite", access } = settings;
  const resolved = resolveQueries(queries, store);
  if (resolved.problems.length > 0) {
    const lines = resolved.problems.map(
      ({ path, message }) => `queries.${path.join(".")} ${message}`,
    );
    return lines.join("\n");
  }
  if (onlyQueries && !resolved.queries.some((query) => isOffered(query, access))) {
    return `With only saved queries, and none that ${access} access allows, the server would have no tools. Add a query, or raise the access.`;
  }
  return listed.problemIn(settings);
}

function domainOf(settings: Settings, traits: ReadonlySet<string>): Domain {
  const domain = listed.domainOf(settings, traits);
  const queries = savedQueriesOf(settings);
  const operations = queries.map((query) => query.operation);
  const warnings = queries
    .filter((query) => !isOffered(query, settings.access))
    .map(
      ({ operation, access }) =>
        `The query ${operation.name} is left out: it needs --access ${access}.`,
    );

  if (!settings.onlyQueries) {
    return { ...domain, operations: [...domain.operations, ...operations], warnings };
  }
  const description = "Saved queries on a SQL database.";
  return { ...domain, description, operations, addresses: [], workflows: [], warnings };
}

function stricterDefaults({ access, store }: Settings): string[] {
  const warnings = [
    "The values of columns with names such as password_hash and api_key now come back as [hidden]. To show one, run update --show COLUMN.",
  ];
  if (access === "write") {
    warnings.push(
      "With --access write, rows can no longer be deleted, also not by REPLACE or a trigger. To allow that, run update --access full.",
    );
  }
  if (store !== "postgres") {
    warnings.push(
      "In SQL, double quotes now always hold a name. If your own SQL has a text in them, use single quotes; check finds those in saved queries.",
    );
  }
  return warnings;
}

/** Only its functions name the modules in LAZY_SOURCES of scripts/build.js, so those load late. */
export const database: Kind = {
  ...listed,
  packages: ["data", "database"],
  offers: [
    {
      label: "Database",
      hint: "SQL over a database that you have",
      flags: () => ({ domain: "database" }),
    },
  ],

  read,
  problemIn,
  domainOf,

  defaultAccess: "read",
  accessHints: {
    read: "no tool changes anything",
    write: "may add and change rows",
    full: "may also delete rows and change the schema",
  },
  canHide: true,
  hasStore: true,
  data: {
    variable: "MCP_DATABASE",
    flag: "database",
    type: "file",
    defaultPath: "data/sample.db",
    question: "SQLite file",
  },

  traits: ({ onlyQueries }) => (onlyQueries ? [] : ["freesql"]),
  exampleCall: (settings) =>
    settings.onlyQueries
      ? exampleQueryCall(savedQueriesOf(settings))
      : { name: `${namesOf(settings).prefix}_tables` },
  scope: (settings) => databaseScope(settings),
  stricterDefaults,
};
