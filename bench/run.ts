// Prints the table of docs/performance.md. Arguments choose groups; with none, all are run.
// The group `baseline` needs BASELINE, the folder of another built checkout.
import { cpus, type } from "node:os";
import { measureBaseline } from "./baseline.ts";
import { milliseconds, printHeader } from "./compare.ts";
import { measureDev } from "./dev.ts";
import { measureFileSearch } from "./file-search.ts";
import { measureGenerator, measureProjectTests } from "./generator.ts";
import { measureLoad } from "./load.ts";
import { measureOpenApi } from "./openapi.ts";
import { measureQuestions } from "./questions.ts";
import { measureRecordSearch } from "./record-search.ts";
import { measureHistory, measureScale } from "./scale.ts";
import { measurePython, measureTypeScript } from "./servers.ts";
import { measureSources } from "./sources.ts";
import { measureTransfer } from "./transfer.ts";
import { installAll, run } from "./workspace.ts";

const groups: Record<string, () => Promise<void>> = {
  generator: measureGenerator,
  typescript: measureTypeScript,
  python: measurePython,
  sources: measureSources,
  dev: measureDev,
  openapi: measureOpenApi,
  scale: measureScale,
  history: measureHistory,
  "record-search": measureRecordSearch,
  questions: measureQuestions,
  files: measureFileSearch,
  transfer: measureTransfer,
  load: measureLoad,
  tests: measureProjectTests,
  baseline: measureBaseline,
};
const all = Object.keys(groups).filter((name) => name !== "baseline" || process.env.BASELINE);
const chosen = process.argv.length > 2 ? process.argv.slice(2) : all;
const unknown = chosen.find((name) => !Object.hasOwn(groups, name));
if (unknown)
  throw new Error(`Unknown group ${unknown}. Choose from: ${Object.keys(groups).join(", ")}`);

installAll();
const python = run("python3", ["--version"]).trim();
console.log(
  `${type()}, ${cpus().length} cores of ${cpus()[0]?.model}, Node ${process.versions.node}, ${python}\n`,
);
printHeader();
for (const name of chosen) {
  const elapsed = await milliseconds(() => groups[name]?.());
  console.error(`${name} took ${Math.round(elapsed / 1000)} s`);
}
