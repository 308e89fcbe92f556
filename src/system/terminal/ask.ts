import * as clack from "@clack/prompts";
import { Cancelled, UsageError } from "../errors.ts";

// Ctrl-D would otherwise leave a prompt unanswered, and the run would end as if it had succeeded.
clack.updateSettings({ aliases: { "\x04": "cancel" } });

/** A prompt's answer. Ctrl-C, Ctrl-D and Escape end the run. */
export async function answered<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await prompt;
  if (clack.isCancel(value)) throw new Cancelled();
  return value as Exclude<Value, symbol>;
}

/** Asks for one of the keys of `options`, each given with its label and its hint. */
export function choose<Value extends string>(
  message: string,
  options: Partial<Record<Value, [label: string, hint: string]>>,
  initialValue?: Value,
): Promise<Value> {
  const list = Object.entries<[string, string]>(options as Record<string, [string, string]>).map(
    ([value, [label, hint]]) => ({ value, label, hint }),
  );
  return answered(clack.select<string>({ message, options: list, initialValue })) as Promise<Value>;
}

/** Asks until `check` finds nothing wrong with the answer. */
export async function askText(
  message: string,
  check: (text: string) => unknown,
  initialValue?: string,
): Promise<string> {
  const validate = (text = ""): string | undefined => {
    try {
      check(text.trim());
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return error.message.split("\n")[0]?.replace(/^--\w+:? (entities\.(.*?\.fields\.)?)?/, "");
    }
  };
  return (await answered(clack.text({ message, validate, initialValue }))).trim();
}

export const confirm = (message: string, initialValue: boolean): Promise<boolean> =>
  answered(clack.confirm({ message, initialValue }));

/** A type as `--field` and `--arg` write it. `check` is given an enum with its values. */
export async function askType(name: string, check: (type: string) => unknown): Promise<string> {
  const type = await choose(`Type of ${name}`, {
    string: ["Short text", "up to 200 characters"],
    text: ["Long text", "up to 16,000 characters"],
    integer: ["Whole number", ""],
    number: ["Number", ""],
    decimal: ["Exact amount", "two places, as for money"],
    boolean: ["Yes or no", ""],
    date: ["Date", ""],
    datetime: ["Date and time", ""],
    email: ["Email address", ""],
    url: ["Web address", ""],
    enum: ["One of a few values", ""],
    list: ["List of words", ""],
  });
  if (type !== "enum") return type;
  return `enum=${await askText("Its values, separated by commas", (values) => check(`enum=${values}`))}`;
}
