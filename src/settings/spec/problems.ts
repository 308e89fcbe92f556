import type * as z from "zod/mini";
import { UsageError } from "../../system/errors.ts";

export type Path = PropertyKey[];

/** A mistake in a file: where it is, and a sentence that starts with a verb and holds the fix. */
export interface Problem {
  path: Path;
  message: string;
}

/** Parsed input that can tell where each of its parts was written. */
export interface Document {
  value: unknown;
  /** Such as `recipes.yaml:4:7`. */
  place(path: Path): string;
}

const SHOWN = 10;

export function refuseProblems(document: Document, problems: Problem[]): void {
  if (problems.length === 0) return;
  const lines = problems.slice(0, SHOWN).map(({ path, message }) => {
    return `${document.place(path)}: ${path.join(".") || "the top level"} ${message}`;
  });
  if (problems.length > SHOWN) lines.push(`and ${problems.length - SHOWN} more`);
  throw new UsageError(lines.join("\n"));
}

const expectations: Record<string, string> = {
  string: "text; put it in quotes",
  boolean: "true or false",
  number: "a number, without quotes",
  int: "a whole number",
  array: "a list, such as [a, b]",
  object: "keys with values, such as { type: string }",
  record: "names, each with its settings",
};

function explain(issue: z.core.$ZodRawIssue): string {
  if (issue.input === null) return "has no value; give it one, or remove it";
  if (issue.code === "invalid_value") {
    if (typeof issue.input === "number" && issue.values.includes(String(issue.input)))
      return `must be ${expectations.string}`;
    const given =
      issue.input === undefined ? "it is missing" : `it is ${JSON.stringify(issue.input)}`;
    return `must be one of: ${issue.values.join(", ")} (${given})`;
  }
  if (issue.input === undefined) return "is missing; add it";
  switch (issue.code) {
    case "invalid_key":
      return issue.issues[0]?.message ?? "is not valid";
    case "invalid_type":
      return `must be ${expectations[issue.expected] ?? issue.expected}`;
    case "unrecognized_keys":
      return `is not a known key; use ${Object.keys((issue.inst as z.ZodMiniObject).shape).join(", ")}`;
    case "too_big":
      return `is over the limit of ${issue.maximum}${issue.origin === "string" ? " characters" : ""}`;
    case "too_small":
      return issue.origin === "array"
        ? "is empty; add at least one"
        : `must be at least ${issue.minimum}`;
    default:
      return "is not valid";
  }
}

/** The document's value, once it has the shape of the schema. */
export function shaped<Shape extends z.ZodMiniType>(
  schema: Shape,
  document: Document,
): z.infer<Shape> {
  const { data, error } = schema.safeParse(document.value, { error: explain, jitless: true });
  const problems = (error?.issues ?? []).flatMap((issue) =>
    issue.code === "unrecognized_keys"
      ? issue.keys.map((key) => ({ path: [...issue.path, key], message: issue.message }))
      : issue,
  );
  refuseProblems(document, problems);
  return data as z.infer<Shape>;
}

/** One key of a document, as a document. */
export function part(document: Document, key: string): Document {
  return {
    value: (document.value as Record<string, unknown>)[key],
    place: (path) => document.place([key, ...path]),
  };
}
