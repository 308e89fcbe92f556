// What a server is made of. The catalog and the logic need nothing else from this folder but schema.ts.
import type { Infer, Schema } from "./schema.ts";

/** An expected failure. The model reads its message, so say what to do instead. */
export class Refusal extends Error {
  override name = "Refusal";
}

export interface Context {
  /** Aborted when the client cancels the request. */
  readonly signal: AbortSignal;
  progress(done: number, total?: number, message?: string): void;
}

/** What a resource holds. A blob, like the `data` of an image, is base64. */
export type Body = { mimeType?: string } & ({ text: string } | { blob: string });

export type Content =
  | { type: "text"; text: string }
  | { type: "image" | "audio"; data: string; mimeType: string }
  | { type: "resource"; resource: { uri: string } & Body }
  | { type: "resource_link"; uri: string; name: string; mimeType?: string };

/** A tool's result with content blocks, such as an image, that follow its text. */
export class Reply<Data> {
  readonly data: Data;
  readonly content: Content[];

  constructor(data: Data, content: Content[]) {
    this.data = data;
    this.content = content;
  }
}

export type Awaitable<T> = T | Promise<T>;
export type Page<Item> = { items: Item[]; nextCursor?: string };
export type Values = Record<string, string>;
export type Completers = Record<string, (typed: string) => Awaitable<string[]>>;
export type Stop = () => void;

export interface ToolEntry {
  title: string;
  description: string;
  annotations: Record<`${"readOnly" | "destructive" | "idempotent" | "openWorld"}Hint`, boolean>;
  inputSchema: Schema;
  outputSchema: Schema;
}

export type Handler<Entry extends ToolEntry> = (
  args: Infer<Entry["inputSchema"]>,
  context: Context,
) => Awaitable<Infer<Entry["outputSchema"]> | Reply<Infer<Entry["outputSchema"]>>>;

export interface Tool extends ToolEntry {
  run(args: unknown, context: Context): unknown;
}

export interface Resource {
  /** A fixed URI, or a template with `{name}` or, to match slashes too, `{+name}`. */
  uri: string;
  title: string;
  description: string;
  mimeType?: string;
  read(variables: Values, context: Context): Awaitable<Body>;
  list?(cursor?: string): Awaitable<Page<{ uri: string; name: string; mimeType?: string }>>;
  complete?: Completers;
  watch?(variables: Values, changed: () => void): Stop;
  watchList?(changed: () => void): Stop;
}

export interface Prompt {
  title: string;
  description: string;
  arguments: Record<string, { description: string; required: boolean }>;
  get(args: Values, context: Context): Awaitable<Content[]>;
  complete?: Completers;
}

/** The arguments that a prompt's function receives. */
export type ValuesOf<Entry extends Pick<Prompt, "arguments">, A = Entry["arguments"]> = {
  [K in keyof A as A[K] extends { required: true } ? K : never]: string;
} & { [K in keyof A]?: string };

export interface Server {
  info: { name: string; version: string };
  instructions: string;
  tools: Record<string, Tool>;
  resources: Record<string, Resource>;
  prompts: Record<string, Prompt>;
}

/** Joins an entry to the function that does its work. The compiler holds it to both schemas. */
export function tool<const Entry extends ToolEntry>(entry: Entry, run: Handler<Entry>): Tool {
  return { ...entry, run };
}
