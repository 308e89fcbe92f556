// The two files of an addition: its source and its test.
import { object } from "../../templates/typescript/base/src/mcp/schema.ts";
import { PYTHON_KEYWORDS } from "../languages/python.ts";
import { annotationsOf, reasonOf } from "../plan/derive.ts";
import { namesOf } from "../project/added.ts";
import type { Lock } from "../project/lock.ts";
import { type FileSet, renderTemplate } from "../render/render.ts";
import type { Field, Schema } from "../spec/domain.ts";
import { sourceOf, testOf } from "./custom-folder.ts";
import type { Request } from "./request.ts";

function sampleOf({ type, format, enum: values }: Schema): unknown {
  if (format) return format === "date" ? "2030-01-31" : "2030-01-31T09:30:00Z";
  const samples = { integer: 2, number: 1.5, boolean: true, array: ["sample"] };
  return values?.[0] ?? samples[type as keyof typeof samples] ?? "sample";
}

const tableOf = <Value>(args: Field[], value: (field: Field) => Value): Record<string, Value> =>
  Object.fromEntries(args.map((field) => [field.name, value(field)]));

/** Keywords, the names that the function's body uses, and one that ruff finds ambiguous. */
const NO_PARAMETER = [...PYTHON_KEYWORDS, "locals", "lines", "text_block", "l"];

/** For Python, where those without a default come first. */
function parametersOf(args: Field[]): object[] {
  const types = { integer: "int", number: "float", boolean: "bool", array: "list[str]" };
  return args
    .toSorted((a, b) => Number(b.required) - Number(a.required))
    .map(({ name, required, schema }) => ({
      ...{ name, required },
      parameter: NO_PARAMETER.includes(name) ? `${name}_` : name,
      type: types[schema.type as keyof typeof types] ?? "str",
    }));
}

export function renderAddition({ added, args }: Request, lock: Lock): FileSet {
  const { language } = lock.settings;
  const names = namesOf(added, language);
  const required = args.filter((field) => field.required).map(({ name }) => name);
  const isTool = added.kind === "tool";
  const sample = tableOf(args, ({ schema }) => (isTool ? sampleOf(schema) : "sample"));
  const view = {
    ...added,
    ...names,
    args,
    parameters: parametersOf(args),
    required,
    sample,
    request: { name: added.name, arguments: args.length > 0 ? sample : undefined },
    ...(isTool && {
      annotations: annotationsOf(added),
      reason: reasonOf(added),
      inputSchema: object(
        tableOf(args, ({ schema }) => schema),
        required,
      ),
      outputSchema: object({ message: { type: "string" } }, ["message"]),
    }),
    ...(added.kind === "resource" && { sampleUri: added.uri.replace(/\{.*?\}/g, "sample") }),
    ...(added.kind === "prompt" && {
      argumentTable: tableOf(args, ({ schema, required }) => ({
        description: schema.description,
        required,
      })),
    }),
  };
  const extension = language === "python" ? "py" : "ts";
  const text = (template: string, file: string): [string, string] => [
    file,
    renderTemplate(`${language}/add/${template}.${extension}.hbs`, view, file),
  ];
  return new Map([
    text(added.kind, sourceOf(added, lock)),
    text(`${added.kind}-test`, testOf(added, lock)),
  ]);
}
