// Import and export on a Python project, which needs no build. The wider matrix has the others.
import { transferSuite } from "./suites/transfer.ts";
import { pythonVariant } from "./support/python.ts";

transferSuite(pythonVariant("Python", []));
