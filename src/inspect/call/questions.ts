// Puts a server's forms to the person, a line for each field.
import { createInterface } from "node:readline/promises";
import { UsageError } from "../../system/errors.ts";
import type { Ask } from "../client/client.ts";
import { printable } from "../client/json.ts";
import type { Answer, Schema } from "../client/protocol.ts";
import { alternativesOf, listedValues } from "../client/schema.ts";
import { readValue } from "./values.ts";

/** Gives undefined if the person ends the input, or once `signal` aborts. */
export type ReadLine = (prompt: string, signal: AbortSignal) => Promise<string | undefined>;

interface Field {
  name: string;
  schema: Schema;
  isRequired: boolean;
}

interface Choice {
  value: unknown;
  title: string;
}

const DECLINE = ":decline";

export function formAsker(readLine: ReadLine): Ask {
  return async ({ message, requestedSchema }, signal) => {
    const read = (prompt: string): Promise<string | undefined> =>
      readLine(printable(prompt), signal);
    const fields = Object.entries(requestedSchema.properties ?? {}).map(([name, schema]) => ({
      name,
      schema,
      isRequired: Boolean(requestedSchema.required?.includes(name)),
    }));

    say(`The server asks: ${message}`);
    return fields.length === 0 ? askToAgree(read) : askFields(fields, read);
  };
}

/** Reads from this process's terminal. Ctrl-C ends the run, as it does at any other time. */
export async function readTerminalLine(
  prompt: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.on("SIGINT", () => {
    terminal.close();
    process.exit(130);
  });
  const closed = new Promise<undefined>((resolve) =>
    terminal.on("close", () => resolve(undefined)),
  );

  try {
    return await Promise.race([terminal.question(prompt, { signal }), closed]);
  } catch {
    return undefined;
  } finally {
    terminal.close();
  }
}

type Read = (prompt: string) => Promise<string | undefined>;

async function askToAgree(read: Read): Promise<Answer> {
  const line = await read("Agree? [y/N] ");
  if (line === undefined) {
    return { action: "cancel" };
  }
  return /^y(es)?$/i.test(line.trim()) ? { action: "accept", content: {} } : { action: "decline" };
}

async function askFields(fields: Field[], read: Read): Promise<Answer> {
  say(`(Type ${DECLINE} to refuse.)`);
  const content = new Map<string, unknown>();

  for (const field of fields) {
    introduce(field.schema);
    while (!content.has(field.name)) {
      const line = await read(promptFor(field));
      if (line === undefined) {
        return { action: "cancel" };
      }
      if (line.trim() === DECLINE) {
        return { action: "decline" };
      }

      try {
        content.set(field.name, await readAnswer(field, line.trim()));
      } catch (error) {
        if (!(error instanceof UsageError)) {
          throw error;
        }
        say(error.message);
      }
    }
  }
  return { action: "accept", content: Object.fromEntries(content) };
}

function introduce(schema: Schema): void {
  if (schema.description) {
    say(schema.description);
  }
  for (const [index, { title }] of choicesOf(schema).entries()) {
    say(`  ${index + 1}. ${title}`);
  }
}

function promptFor({ name, schema, isRequired }: Field): string {
  const hints = [
    schema.type === "boolean" && "y/n",
    schema.type === "array" && "separated by commas",
    schema.format,
    !isRequired && schema.default === undefined && "optional",
  ].filter(Boolean);
  const hint = hints.length > 0 ? ` (${hints.join(", ")})` : "";
  const preset = schema.default === undefined ? "" : ` [${asTyped(schema.default)}]`;
  return `${schema.title ?? name}${hint}${preset}: `;
}

function asTyped(value: unknown): string {
  if (typeof value === "boolean") {
    return value ? "y" : "n";
  }
  return String(value);
}

/** Undefined for a field that is left out. Throws a UsageError if the answer does not fit. */
async function readAnswer({ name, schema, isRequired }: Field, text: string): Promise<unknown> {
  const label = schema.title ?? name;
  if (text === "") {
    if (isRequired && schema.default === undefined) {
      throw new UsageError(`${label} is required.`);
    }
    return schema.default;
  }

  const choices = choicesOf(schema);
  let value: unknown;
  if (choices.length === 0) {
    value = readValue(label, [text], schema, schema);
  } else if (schema.type === "array") {
    value = text.split(",").map((item) => pickChoice(choices, item.trim()));
  } else {
    value = pickChoice(choices, text);
  }

  const { whyInvalid } = await import("./form-rules.ts");
  const problem = whyInvalid(schema, value);
  if (problem) {
    throw new UsageError(`${label} ${problem}.`);
  }
  return value;
}

function choicesOf(field: Schema): Choice[] {
  return alternativesOf(field.items ?? field, field).flatMap((each) =>
    (listedValues(each) ?? []).map((value, index) => {
      const title = each.const === undefined ? each.enumNames?.[index] : each.title;
      return { value, title: title ?? String(value) };
    }),
  );
}

/** By its title, its value or its number in the list. */
function pickChoice(choices: Choice[], text: string): unknown {
  const choice =
    choices.find(({ title }) => title.toLowerCase() === text.toLowerCase()) ??
    choices.find(({ value }) => String(value) === text) ??
    choices[Number(text) - 1];
  if (!choice) {
    throw new UsageError(`Type a number from 1 to ${choices.length}, or one of the choices.`);
  }
  return choice.value;
}

function say(text: string): void {
  console.error(printable(text));
}
