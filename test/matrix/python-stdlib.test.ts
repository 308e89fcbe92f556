// `npm test` runs the records suite on the Python at hand. These run on Debian's, an early 3.11.
import { durabilitySuite } from "../suites/durability.ts";
import { runtimeSuite } from "../suites/runtime.ts";
import { sqliteFileSuite } from "../suites/sqlite-file.ts";
import { variant } from "../suites/variant.ts";
import { provided } from "../support/provided.ts";
import { generatePython } from "../support/python.ts";

const stdlib = variant("Python, stdlib", [], {
  async create(flags) {
    const project = await generatePython(flags);
    return { ...project, launch: { ...project.launch, command: provided("OLD_PYTHON") } };
  },
});
for (const suite of [runtimeSuite, durabilitySuite, sqliteFileSuite]) suite(stdlib);
