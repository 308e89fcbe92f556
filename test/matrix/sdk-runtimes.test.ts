// The SDKs change the runtime alone. parity.test.ts holds their tools' results to the stdlib's.
import { pythonOn, typescriptOn } from "../suites/implementations.ts";
import { runtimeSuite } from "../suites/runtime.ts";

runtimeSuite(typescriptOn(24, "sdk"), { isSdk: true });
runtimeSuite(pythonOn("sdk"), { isSdk: true });
