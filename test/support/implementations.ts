import { generate } from "./project.ts";
import { generatePython } from "./python.ts";

/** The same project in both languages on each runtime, with its `name` and `isSdk`. */
export function generateAll(flags = [], runtimes = ["stdlib", "sdk"]) {
  const generators = Object.entries({ TypeScript: generate, Python: generatePython });
  return Promise.all(
    generators.flatMap(([language, create]) =>
      runtimes.map(async (runtime) => ({
        ...(await create([...flags, "--runtime", runtime])),
        name: `${language} ${runtime}`,
        isSdk: runtime === "sdk",
      })),
    ),
  );
}
