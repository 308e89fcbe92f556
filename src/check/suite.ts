import cases from "../../templates/common/base/__tests__/conformance/cases.json" with {
  type: "json",
};
import type { Suite } from "../../templates/typescript/base/test/conformance/types.ts";

/** The cases that every generated project ships. */
export const suite = cases as unknown as Suite;
