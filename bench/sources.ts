// What a source adds to the start of a notes server, if it is not called.
import path from "node:path";
import { medians, printRow } from "./compare.ts";
import { notesServer, start } from "./servers.ts";
import { ourProgram, run, scaffoldOurs } from "./workspace.ts";

const SOURCES = {
  "an API": ["--openapi", path.join(import.meta.dirname, "..", "examples", "library-api.yaml")],
  "a database": ["--domain", "database"],
  "a folder": ["--domain", "files"],
};

export async function measureSources(): Promise<void> {
  for (const language of ["TypeScript", "Python"]) {
    const scaffold = () => scaffoldOurs("--language", language.toLowerCase());
    const grown = Object.values(SOURCES).map((flags) => {
      const project = scaffold();
      run(process.execPath, [ourProgram, "add", "source", "other", ...flags], project.dir);
      return project;
    });

    const servers = await Promise.all([scaffold(), ...grown].map(notesServer));
    const [alone = NaN, ...starts] = await medians(41, servers.map(start));
    for (const [index, source] of Object.keys(SOURCES).entries()) {
      const measure = `${language}: start of notes with ${source}, against without`;
      printRow(measure, "ms", [starts[index] ?? NaN, alone], { atMost: 1 });
    }
  }
}
