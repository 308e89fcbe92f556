// Finds the tools, resources and prompts. Each is the default export of a file with its name.

import { type Prompt, Refusal, type Resource, type Server, type Tool } from "./index.ts";
import { isObject } from "./schema.ts";
import { findSchemaFault } from "./tool-schema.ts";

const { existsSync, readdirSync, readFileSync } = process.getBuiltinModule("node:fs");

const SOURCE_FILE = /\.m?[jt]s$/;
const HELPER_FILE = /^[_.]|\.(d|test|spec)\.m?[jt]s$/;
const WIRE_NAME = /^[\w-]{1,128}$/;
const URI_VARIABLE = /\{\+?[A-Za-z_]\w*\}/g;

/** The members without which each kind of definition cannot be served, and their types. */
const NEEDED_MEMBERS = {
  tool: { inputSchema: "object", run: "function" },
  resource: { uri: "string", read: "function" },
  prompt: { arguments: "object", get: "function" },
};

type Kind = keyof typeof NEEDED_MEMBERS;

export function packageVersion(): string {
  const bytes = readFileSync(new URL("../../package.json", import.meta.url));
  return JSON.parse(new TextDecoder().decode(bytes)).version;
}

/** Loads `tools/`, `resources/` and `prompts/`. Any of them may be missing. */
export async function loadDefinitions(): Promise<Pick<Server, "tools" | "resources" | "prompts">> {
  return {
    tools: await loadFolder<Tool>("tool"),
    resources: await loadFolder<Resource>("resource"),
    prompts: await loadFolder<Prompt>("prompt"),
  };
}

async function loadFolder<Definition>(kind: Kind): Promise<Record<string, Definition>> {
  const folder = new URL(`../${kind}s/`, import.meta.url);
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

    const definition = await importDefault(new URL(file, folder), label);
    checkDefinition(definition, kind, label);
    definitions[name] = definition as Definition;
  }
  return definitions;
}

async function importDefault(file: URL, label: string): Promise<unknown> {
  try {
    const module = await import(file.href);
    return module.default;
  } catch (error) {
    // A library's refusal, such as of a missing folder, is no fault of the file that imports it.
    if (error instanceof Refusal) {
      throw error;
    }
    throw new Refusal(`${label} failed to load:\n${error instanceof Error ? error.stack : error}`);
  }
}

function checkDefinition(definition: unknown, kind: Kind, label: string): void {
  if (!isObject(definition)) {
    throw new Refusal(
      `${label} must have \`export default ${kind}({ ... })\`. ` +
        "If it is a helper, start its name with _.",
    );
  }
  for (const [member, type] of Object.entries(NEEDED_MEMBERS[kind])) {
    if (!definition[member] || typeof definition[member] !== type) {
      throw new Refusal(`${label} exports a ${kind} that lacks the ${type} \`${member}\`.`);
    }
  }
  if (kind === "resource" && String(definition.uri).replace(URI_VARIABLE, "").includes("{")) {
    throw new Refusal(`${label}: a variable in uri must look like {user_id} or {+path}.`);
  }
  for (const member of ["inputSchema", "outputSchema"]) {
    const fault = definition[member] && findSchemaFault(definition[member], member);
    if (fault) {
      throw new Refusal(`${label}: ${fault}`);
    }
  }
}
