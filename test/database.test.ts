import { sqliteDatabaseSuite } from "./suites/database-sqlite.ts";
import { variant } from "./suites/variant.ts";

sqliteDatabaseSuite(variant("TypeScript", []));
