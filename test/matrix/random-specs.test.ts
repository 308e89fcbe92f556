import { randomSpecsSuite } from "../suites/random-specs.ts";
import { variant } from "../suites/variant.ts";
import { assertRan, tool } from "../support/project.ts";

randomSpecsSuite(variant("TypeScript", []), {
  seed: 1,
  count: Number(process.env.COUNT ?? 4),
  async inspect({ dir }) {
    assertRan(await tool("tsc", ["--noEmit"], dir));
    assertRan(await tool("biome", ["lint", "--error-on-warnings"], dir));
  },
});
