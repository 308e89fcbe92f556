// One mode for each language here; the matrix has the others, on the SDKs.
import { apiSuite } from "./suites/api.ts";
import { generate } from "./support/project.ts";

apiSuite("TypeScript, a tool for each operation", generate);
apiSuite("Python, a search", (flags) => generate(["--language", "python", ...flags]), {
  mode: "search",
});
