import { recordsSuite } from "./suites/records.ts";
import { pythonVariant } from "./support/python.ts";

recordsSuite(pythonVariant("Python, stdlib", []));
