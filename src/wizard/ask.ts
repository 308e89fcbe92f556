import * as clack from "@clack/prompts";
import { Cancelled } from "../errors.ts";

/** A prompt's answer. Ctrl-C and Escape end the run. */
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
