import { recordsSuite } from "./suites/records.ts";
import { runtimeSuite } from "./suites/runtime.ts";
import { variant } from "./suites/variant.ts";

const sdk = variant("TypeScript, SDK", ["--runtime", "sdk"]);
for (const suite of [runtimeSuite, recordsSuite]) suite(sdk);
