// A domain in the one form that planning reads, whichever source described it.
import type { Schema } from "../../../lib/typescript/mcp/schema.ts";
import type { Choice } from "../choices.ts";
import type { FieldSpec } from "./schema.ts";
import type { verbs } from "./vocabulary.ts";

export type { Schema };

export type Effect = "read" | "add" | "change" | "delete";
export type Verb = (typeof verbs)[number];

export interface Field {
  name: string;
  type: FieldSpec["type"];
  schema: Schema;
  required: boolean;
  search: boolean;
  filter: boolean;
  /** The entity that a ref, or each of a list of refs, points to. */
  to?: string;
  /** The unique field by which a file names that record. Absent where it gives the id. */
  by?: Field;
  /** What a file may have beside its numbers. */
  unit?: string;
  /** Absent where the delete is refused. */
  onDelete?: "cascade" | "clear";
  /** A decimal's places. */
  scale?: number;
  fill?: "caller";
  renamedFrom?: string;
  renamedValues?: Record<string, string>;
  /** Every state, with those that may follow it. */
  transitions?: Record<string, string[]>;
}

export interface Entity {
  name: string;
  plural: string;
  scheme: string;
  /** How one, and several, are called in a sentence. */
  noun: string;
  nouns: string;
  description: string | undefined;
  fields: Field[];
  /** What it offers, if its fields and the access level allow that. */
  tools: Verb[];
  /** Groups of fields whose values no two records share. */
  unique: string[][];
  /** The cells of a file that stand for no number, date or truth value. */
  absent?: string[];
  /** The field that makes each record private to its maker. */
  owner?: string;
  /** Absent where no history is kept. */
  historyDays?: number;
  renamedFrom?: string;
}

/** Something that the server can do. It becomes a tool. */
export interface Operation {
  name: string;
  title: string;
  description: string;
  effect: Effect;
  /** Why it has that effect, where the effect was derived. */
  because?: string;
  /** A repeat changes nothing more. */
  repeatable?: boolean;
  /** It reaches beyond the server's own data. */
  external?: boolean;
  /** It returns something that is also a resource. */
  addressed?: boolean;
  /** The least access level that has it, where the effect does not decide that. */
  access?: Choice<"access">;
  /** For an entity's operation, whose schemas the generated store derives from its fields. */
  of?: {
    entity: Entity;
    verb: Verb;
    /** Its description, either side of the phrase that depends on the fields. */
    wording: { before: string; after: string };
    /** Its description ends with what the fields mean, since no tool takes them as arguments. */
    explainsFields?: boolean;
  };
  inputSchema?: Schema;
  outputSchema?: Schema;
}

/** An operation of an API. It need not be a tool of its own. */
export interface Route {
  name: string;
  method: string;
  path: string;
  effect: Effect;
  reason: string;
  /** The tool that runs it. Absent if the access level leaves it out. */
  tool: string | undefined;
}

/** Something with an address. It becomes a resource. */
export interface Address {
  name: string;
  /** Fixed, or a template. */
  uri: string;
  title: string;
  description: string;
  mimeType?: string;
}

export interface WorkflowArgument {
  name: string;
  description: string;
  required: boolean;
  /** The plural of the entity whose record it embeds. */
  embeds?: string | undefined;
}

/** Something that a person starts. It becomes a prompt. */
export interface Workflow {
  name: string;
  title: string;
  description: string;
  arguments: WorkflowArgument[];
  /** Absent where the domain's own logic writes the prompt. */
  text?: (string | WorkflowArgument)[];
}

export interface Domain {
  name: string;
  description: string;
  entities: Entity[];
  operations: Operation[];
  routes?: Route[];
  addresses: Address[];
  workflows: Workflow[];
  /** Whether its resources report changes to their content, and to their list. */
  notices: { subscribe: boolean; listChanged: boolean };
  /** What its source has that the server leaves out, or serves badly. */
  warnings?: string[];
}
