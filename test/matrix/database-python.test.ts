import { sqliteDatabaseSuite } from "../suites/database-sqlite.ts";
import { pythonVariant } from "../support/python.ts";

sqliteDatabaseSuite(pythonVariant("Python", []));
