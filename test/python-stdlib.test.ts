import { durabilitySuite } from "./suites/durability.ts";
import { recordsSuite } from "./suites/records.ts";
import { runtimeSuite } from "./suites/runtime.ts";
import { sqliteFileSuite } from "./suites/sqlite-file.ts";
import { pythonVariant } from "./support/python.ts";

const stdlib = pythonVariant("Python, stdlib", []);
for (const suite of [runtimeSuite, recordsSuite, durabilitySuite, sqliteFileSuite]) suite(stdlib);
