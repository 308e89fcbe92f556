import { sqliteDatabaseSuite } from "./suites/database-sqlite.ts";
import { variant } from "./suites/variant.ts";
import { pythonVariant } from "./support/python.ts";

sqliteDatabaseSuite(variant("TypeScript", []));
sqliteDatabaseSuite(pythonVariant("Python", []));
