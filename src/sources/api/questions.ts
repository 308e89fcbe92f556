// The wizard's questions about an API.
import * as clack from "@clack/prompts";
import type { Choice } from "../../settings/choices.ts";
import type { ProjectFlags } from "../../settings/flags.ts";
import { UsageError } from "../../system/errors.ts";
import { answered, askText, choose } from "../../system/terminal/ask.ts";
import { namesOf } from "../names.ts";
import { credentialAdvice } from "./credentials.ts";
import type { Catalog } from "./document/catalog.ts";
import { tagCounts } from "./document/filters.ts";
import { baseUrlProblem } from "./document/servers.ts";
import { withCatalog } from "./kept.ts";
import { allowedOperations, baseUrlOf, includedOperations } from "./selection.ts";
import { catalogAt, chosenEffects } from "./source.ts";

/** Asks until a document can be read. */
export async function askDocument(): Promise<ProjectFlags> {
  for (;;) {
    const typed = await askText("Its OpenAPI document: a file or a URL", (text) => {
      if (!text) {
        throw new UsageError("Give a file or a URL.");
      }
    });
    // A file that is dropped on a terminal comes in quotes.
    const openapi = typed.replace(/^(["'])(.*)\1$/, "$2");
    try {
      await catalogAt(openapi, [], clack.log.step);
      return { openapi };
    } catch (error) {
      if (!(error instanceof UsageError)) {
        throw error;
      }
      clack.log.error(error.message);
    }
  }
}

async function askTags({ operations }: Catalog): Promise<string[] | undefined> {
  const counts = tagCounts(operations);
  if (counts.length < 2) {
    return undefined;
  }
  const chosen = await answered(
    clack.multiselect<string>({
      message: `Tags to serve, or Enter for all ${operations.length} operations`,
      options: counts.map(([tag, count]) => ({ value: tag, label: `${tag} (${count})` })),
      maxItems: 12,
      required: false,
    }),
  );
  return chosen.length > 0 ? chosen : undefined;
}

function askBaseUrl({ basePath = "" }: Catalog): Promise<string> {
  return askText(`The API's base URL, such as https://example.com${basePath}`, (text) => {
    const problem = baseUrlProblem(text);
    if (problem) {
      throw new UsageError(`It ${problem}.`);
    }
  });
}

function askActAs(): Promise<Choice<"actAs">> {
  return choose<Choice<"actAs">>("Whose rights is the API called with?", {
    server: ["The server's", "the same for every caller"],
    caller: ["Each caller's own", "your provider must exchange tokens"],
  });
}

export async function askAboutApi(flags: ProjectFlags): Promise<ProjectFlags> {
  const catalog = await catalogAt(flags.openapi ?? "");
  const include = flags.include ?? (await askTags(catalog));
  const effects = chosenEffects(flags.effect);
  const openapi = withCatalog({ tools: "auto", include, exclude: flags.exclude, effects }, catalog);
  if (includedOperations({ openapi }).length === 0) {
    return { include };
  }

  const needsUrl = flags.baseUrl === undefined && baseUrlOf({ openapi }) === undefined;
  const baseUrl = needsUrl ? await askBaseUrl(catalog) : flags.baseUrl;
  const { variablePrefix } = namesOf({ openapi, sourceName: flags.source });
  const actAs = flags.actAs ?? (flags.auth === "oauth" ? await askActAs() : undefined);
  clack.note(credentialAdvice(catalog.security, variablePrefix, actAs), "Credentials");
  if (flags.access || allowedOperations({ openapi, access: "read" }).length > 0) {
    return { include, baseUrl, actAs };
  }

  const access = await choose<Choice<"access">>("No operation only reads. What may a model do?", {
    write: ["Write", "add and change"],
    full: ["Everything", "delete too"],
  });
  return { include, baseUrl, actAs, access };
}
