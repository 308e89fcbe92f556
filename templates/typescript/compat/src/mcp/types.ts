// Kept for your files that import it. New code should import ./index.ts instead.
import type {
  ArgumentsOf,
  Awaitable,
  Context as FullContext,
  Prompt,
  Reply,
  Tool,
} from "./index.ts";
import type { Infer, Schema } from "./schema.ts";

export type {
  Awaitable,
  Body,
  Completers,
  Content,
  Page,
  Prompt,
  Resource,
  Server,
  Stop,
  Tool,
  Values,
} from "./index.ts";
export { Refusal, Reply } from "./index.ts";

/** So that a context that you make yourself still fits. The one in ./index.ts can also ask. */
export type Context = Pick<FullContext, "signal" | "progress">;

export interface ToolEntry extends Pick<Tool, "title" | "description" | "annotations"> {
  inputSchema: Schema;
  outputSchema: Schema;
}

export type Handler<Entry extends ToolEntry> = (
  args: Infer<Entry["inputSchema"]>,
  context: FullContext,
) => Awaitable<Infer<Entry["outputSchema"]> | Reply<Infer<Entry["outputSchema"]>>>;

/** The arguments that a prompt's function receives. */
export type ValuesOf<Entry extends Pick<Prompt, "arguments">> = ArgumentsOf<Entry["arguments"]>;

/** Joins an entry to the function that does its work. The compiler holds it to both schemas. */
export function tool<const Entry extends ToolEntry>(entry: Entry, run: Handler<Entry>): Tool {
  return { ...entry, run };
}
