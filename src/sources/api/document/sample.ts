// A call for a project's own tests to make: an operation, and arguments that its schema accepts.
import type { ApiOperation, Endpoint, PlainSchema } from "./catalog.ts";

const FORMAT_SAMPLES: Record<string, string> = {
  date: "2030-01-31",
  "date-time": "2030-01-31T09:30:00Z",
  email: "ada@example.com",
  uri: "https://example.com/",
  uuid: "123e4567-e89b-42d3-a456-426614174000",
};

function sampleNumber(schema: PlainSchema): number | undefined {
  const {
    minimum = 1,
    exclusiveMinimum = 0,
    maximum = Infinity,
    exclusiveMaximum = Infinity,
  } = schema;
  const step = Number(schema.multipleOf ?? 1);
  const least = Math.max(Number(minimum), Math.floor(Number(exclusiveMinimum)) + 1);
  const value = Math.ceil(least / step) * step;
  return value <= Number(maximum) && value < Number(exclusiveMaximum) ? value : undefined;
}

function sampleText({
  format,
  pattern,
  minLength = 0,
  maxLength = 200,
}: PlainSchema): string | undefined {
  // Four letters are also a file in base64.
  const text =
    FORMAT_SAMPLES[String(format)] ?? "test".padEnd(Math.min(Number(minLength), 200), "s");
  const matches = typeof pattern !== "string" || new RegExp(pattern, "u").test(text);
  const fits = text.length >= Number(minLength) && text.length <= Number(maxLength);
  return matches && fits ? text : undefined;
}

/** The required properties alone. Nothing if no value is easily made for one of them. */
export function sampleFields(
  properties: Record<string, PlainSchema>,
  required: string[],
): Record<string, unknown> | undefined {
  const fields = required.map((name) => [name, sampleOf(properties[name] ?? {})]);
  return fields.every(([, value]) => value !== undefined) ? Object.fromEntries(fields) : undefined;
}

export function sampleOf(schema: PlainSchema): unknown {
  if (schema.enum) {
    return schema.enum.find((value) => value !== "");
  }
  if (schema.anyOf) {
    return schema.anyOf.map(sampleOf).find((value) => value !== undefined);
  }
  switch (schema.type) {
    case "integer":
    case "number":
      return sampleNumber(schema);
    case "boolean":
      return true;
    case "null":
      return undefined;
    case "object":
      return sampleFields(schema.properties ?? {}, schema.required ?? []);
    case "array": {
      const item = sampleOf(schema.items ?? {});
      return item === undefined || Number(schema.minItems) > 1 ? undefined : [item];
    }
    default:
      return sampleText(schema);
  }
}

export interface SampleCall {
  operation: ApiOperation;
  arguments: Record<string, unknown>;
}

export function takesToken({ anonymous, security }: Endpoint): boolean {
  return !anonymous && security?.[0] !== "basic";
}

/** The plainest: one that takes credentials, has a reply with a body, reads, and asks for little. */
export function sampleCall(operations: ApiOperation[]): SampleCall | undefined {
  const awkwardness = ({ endpoint, effect, required }: ApiOperation): number =>
    (takesToken(endpoint) ? 0 : 1000) + (effect === "read" ? 0 : 100) + required.length;
  const candidates = operations
    .filter(({ endpoint }) => endpoint.method !== "HEAD")
    .toSorted((a, b) => awkwardness(a) - awkwardness(b));

  for (const operation of candidates) {
    const args = sampleFields(operation.arguments, operation.required);
    if (args) {
      return { operation, arguments: args };
    }
  }
}
