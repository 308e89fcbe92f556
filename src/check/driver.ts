// The driver that generated projects ship, as far as the generator uses it.
import cases from "../../templates/common/base/__tests__/conformance/cases.json" with {
  type: "json",
};
import type { Suite } from "../../templates/typescript/base/test/conformance/types.ts";

export * from "../../templates/typescript/base/test/conformance/connection.ts";
export * from "../../templates/typescript/base/test/conformance/run.ts";
export type { Schema } from "../../templates/typescript/base/test/conformance/schema.ts";
export type * from "../../templates/typescript/base/test/conformance/types.ts";

export const suite = cases as unknown as Suite;
