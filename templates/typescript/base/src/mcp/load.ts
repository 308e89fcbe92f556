// Finds the tools, resources and prompts: each is the default export of a file that is named for it.

import { existsSync, readdirSync } from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { type Prompt, Refusal, type Resource, type Server, type Tool } from "./index.ts";
import { isObject } from "./schema.ts";

const SOURCE_FILE = /\.m?[jt]s$/;
const HELPER_FILE = /^[_.]|\.(d|test|spec)\.m?[jt]s$/;
const WIRE_NAME = /^[\w-]{1,128}$/;

/** The members without which each kind of definition cannot be served, and their types. */
const NEEDED_MEMBERS = {
  tool: { inputSchema: "object", run: "function" },
  resource: { uri: "string", read: "function" },
  prompt: { arguments: "object", get: "function" },
};

type Kind = keyof typeof NEEDED_MEMBERS;

/** Loads `tools/`, `resources/` and `prompts/` from a folder. Any of them may be missing. */
export async function loadDefinitions(
  folder: string,
): Promise<Pick<Server, "tools" | "resources" | "prompts">> {
  return {
    tools: await loadFolder<Tool>(path.join(folder, "tools"), "tool"),
    resources: await loadFolder<Resource>(path.join(folder, "resources"), "resource"),
    prompts: await loadFolder<Prompt>(path.join(folder, "prompts"), "prompt"),
  };
}

async function loadFolder<Definition>(
  folder: string,
  kind: Kind,
): Promise<Record<string, Definition>> {
  const entries = existsSync(folder) ? readdirSync(folder) : [];
  const files = entries.filter((file) => SOURCE_FILE.test(file) && !HELPER_FILE.test(file)).sort();
  const definitions: Record<string, Definition> = {};

  for (const file of files) {
    const name = file.replace(SOURCE_FILE, "");
    const label = `${kind}s/${file}`;
    if (!WIRE_NAME.test(name)) {
      throw new Refusal(
        `${label} needs another name. A ${kind}'s name has up to 128 letters, digits, _ and -.`,
      );
    }
    if (Object.hasOwn(definitions, name)) {
      throw new Refusal(`${label} is a second file for the ${kind} ${name}. Remove one of them.`);
    }

    const definition = await importDefault(path.join(folder, file), label);
    checkMembers(definition, kind, label);
    definitions[name] = definition as Definition;
  }
  return definitions;
}

async function importDefault(file: string, label: string): Promise<unknown> {
  try {
    const module = await import(pathToFileURL(file).href);
    return module.default;
  } catch (error) {
    // A library's refusal, such as of a missing folder, is no fault of the file that imports it.
    if (error instanceof Refusal) {
      throw error;
    }
    throw new Refusal(`${label} failed to load:\n${error instanceof Error ? error.stack : error}`);
  }
}

function checkMembers(definition: unknown, kind: Kind, label: string): void {
  if (!isObject(definition)) {
    throw new Refusal(
      `${label} must have \`export default ${kind}({ ... })\`. ` +
        "If it is a helper, start its name with _.",
    );
  }
  for (const [member, type] of Object.entries(NEEDED_MEMBERS[kind])) {
    if (typeof definition[member] !== type) {
      throw new Refusal(`${label} exports a ${kind} that lacks the ${type} \`${member}\`.`);
    }
  }
}
