import { recordsSuite } from "../suites/records.ts";
import { runtimeSuite } from "../suites/runtime.ts";
import { pythonVariant } from "../support/python.ts";

const sdk = pythonVariant("Python, FastMCP", ["--runtime", "sdk"]);
for (const suite of [runtimeSuite, recordsSuite]) suite(sdk);
