import { querySuite } from "./suites/query.ts";
import { variant } from "./suites/variant.ts";

querySuite(variant("TypeScript", []), { seed: 1, numRuns: 200 });
querySuite(variant("Python", ["--language", "python"]), { seed: 1, numRuns: 200 });
