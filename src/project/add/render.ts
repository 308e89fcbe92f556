// The two files of an addition: its source, then its test.
import { camelCase, constantCase } from "change-case";
import type { Field, Schema } from "../../settings/spec/domain.ts";
import { type Annotations, annotationsOf, hintsName, reasonOf } from "../../sources/plan/derive.ts";
import type { FileSet } from "../../system/disk/files.ts";
import { languages } from "../languages/index.ts";
import { sourceOf, testOf } from "../layout.ts";
import type { Lock } from "../lock-schema.ts";
import { renderTemplate } from "../render/render.ts";
import type { Request } from "./request.ts";
import {
  annotatedParameter,
  pythonFunction,
  pythonParameter,
  pythonTypeOf,
  requiredFirst,
  typescriptSchema,
} from "./signature.ts";

const SAMPLES: Record<string, unknown> = {
  date: "2030-01-31",
  "date-time": "2030-01-31T09:30:00Z",
  email: "ada@example.com",
  uri: "https://example.com/",
  integer: 2,
  number: 1.5,
  boolean: true,
  array: ["sample"],
};

/** Text that can stand between triple quotes as it is, on one line. */
const PLAIN_DOCSTRING = /^(?! )[ !#-[\]-~]{1,90}(?<! )$/;

/** A title that leaves room for the rest of its decorator on one line. */
const SHORT_TITLE = /^[\w .,-]{1,30}$/;

function sampleOf({ type, format, enum: values, examples }: Schema): unknown {
  return values?.[0] ?? examples?.[0] ?? SAMPLES[String(format ?? type)] ?? "sample";
}

function byName<Value>(args: Field[], value: (field: Field) => Value): Record<string, Value> {
  return Object.fromEntries(args.map((field) => [field.name, value(field)]));
}

function objectSchema(properties: Record<string, Schema>, required: string[]): object {
  return { type: "object", properties, required, additionalProperties: false };
}

/** The hints as an expression, and the names that a tool's file imports, in the linter's order. */
function hintsScope(annotations: Annotations, isPython: boolean, confirms: boolean): object {
  const name = (isPython ? constantCase : camelCase)(hintsName(annotations));
  const wrapper = annotations.openWorldHint ? [isPython ? "open_world" : "openWorld"] : [];
  const imports = [...wrapper, "tool"];
  const inPython = [name, ...(confirms ? ["Context"] : []), ...imports];
  return {
    hints: wrapper.length > 0 ? `${wrapper}(${name})` : name,
    importedNames: (isPython ? inPython : [name, "object", ...imports].sort()).join(", "),
  };
}

function scopeOf(request: Request, { settings }: Lock): object {
  const { added, args, external, confirms = false } = request;
  const required = args.filter((field) => field.required).map(({ name }) => name);
  const sample = byName(args, ({ schema }) =>
    added.kind === "tool" ? sampleOf(schema) : "sample",
  );
  const common = {
    ...added,
    external,
    args,
    required,
    sample,
    request: { name: added.name, arguments: args.length > 0 ? sample : undefined },
    function: pythonFunction(added.name),
    hasDocstring: PLAIN_DOCSTRING.test(added.description) && SHORT_TITLE.test(added.title),
    parameters: requiredFirst(args).map((field) => ({
      name: field.name,
      required: field.required,
      description: field.schema.description,
      parameter: pythonParameter(field.name),
      type: pythonTypeOf(field.schema),
      annotated: annotatedParameter(field),
    })),
  };

  if (added.kind === "resource") {
    return { ...common, sampleUri: added.uri.replace(/\{.*?\}/g, "sample") };
  }
  if (added.kind === "prompt") {
    const argumentTable = byName(args, (field) => ({
      description: field.schema.description,
      required: field.required,
    }));
    return { ...common, argumentTable };
  }
  const annotations = annotationsOf(added);
  const properties = byName(args, ({ schema }) => schema);
  return {
    ...common,
    ...hintsScope(annotations, settings.language === "python", confirms),
    confirms,
    question: `${added.title}?`,
    annotations,
    reason: reasonOf(added),
    hasEnum: args.some(({ schema }) => schema.enum),
    schemaCall: typescriptSchema(args),
    inputSchema: objectSchema(properties, required),
    outputSchema: objectSchema({ message: { type: "string" } }, ["message"]),
  };
}

export function renderAddition(request: Request, lock: Lock): FileSet {
  const { added } = request;
  const { settings } = lock;
  const source = sourceOf(added, settings);
  const test = testOf(added, settings);

  const scope = scopeOf(request, lock);
  const { extension } = languages[settings.language];
  const text = (template: string, file: string): string =>
    renderTemplate(`${settings.language}/${template}.${extension}.hbs`, scope, file);
  return new Map([
    [source, text(`add/${added.kind}`, source)],
    [test, text(`add/${added.kind}-test`, test)],
  ]);
}
