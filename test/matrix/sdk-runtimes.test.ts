// The SDKs change the runtime alone. parity.test.ts holds their records to those of the stdlib.
import { pythonOn, typescriptOn } from "../suites/implementations.ts";
import { runtimeSuite } from "../suites/runtime.ts";

runtimeSuite(typescriptOn(24, "sdk"));
runtimeSuite(pythonOn("sdk"));
