import { durabilitySuite } from "./suites/durability.ts";
import { recordsSuite } from "./suites/records.ts";
import { runtimeSuite } from "./suites/runtime.ts";
import { sqliteFileSuite } from "./suites/sqlite-file.ts";
import { variant } from "./suites/variant.ts";

const stdlib = variant("TypeScript, stdlib", []);
for (const suite of [runtimeSuite, recordsSuite, durabilitySuite, sqliteFileSuite]) suite(stdlib);
