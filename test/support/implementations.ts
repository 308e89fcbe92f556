import { generate } from "./project.ts";
import { generatePython } from "./python.ts";

/** The same project in both languages on both runtimes, each with its `name` and `isSdk`. */
export function generateAll(flags = []) {
  const generators = Object.entries({ TypeScript: generate, Python: generatePython });
  return Promise.all(
    generators.flatMap(([language, create]) =>
      ["stdlib", "sdk"].map(async (runtime) => ({
        ...(await create([...flags, "--runtime", runtime])),
        name: `${language} ${runtime}`,
        isSdk: runtime === "sdk",
      })),
    ),
  );
}
