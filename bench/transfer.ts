// Importing and exporting notes: against a tool call for each, and 100,000 against 10,000.
import { rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import type { Project } from "../src/settings/project.ts";
import { withClient } from "./client.ts";
import { type Measure, milliseconds, once, printRow } from "./compare.ts";
import { ourProgram, run, scaffoldOurs } from "./workspace.ts";

const [SMALL, LARGE] = [10_000, 100_000];
const IN_FLIGHT = 32;

const note = (index: number) => ({
  title: `Note ${(index * 2_654_435_761).toString(36)}`,
  body: "Words that every note shares.",
  tags: [`tag${index % 500}`],
});

function emptyStore({ dir }: Project): void {
  rmSync(path.join(dir, "data"), { recursive: true, force: true });
}

function timed(program: string, { dir }: Project, ...args: string[]): Promise<number> {
  return milliseconds(() => run(process.execPath, [program, ...args, "--entity", "note"], dir));
}

export function importing(project: Project, count: number, program = ourProgram): Measure {
  const rows = Array.from({ length: count }, (_, index) => Object.values(note(index)).join(","));
  writeFileSync(path.join(project.dir, "notes.csv"), ["title,body,tags", ...rows].join("\n"));
  return () => {
    emptyStore(project);
    return timed(program, project, "import", "notes.csv");
  };
}

function creating(project: Project, count: number): Measure {
  const create = (index: number) => ({ name: "notes_create", arguments: note(index) });
  return () => {
    emptyStore(project);
    return milliseconds(() =>
      withClient(project.launch, (client) => client.calls(create, count, IN_FLIGHT)),
    );
  };
}

export async function measureTransfer(): Promise<void> {
  for (const name of ["TypeScript", "Python"]) {
    const scaffold = (): Project => scaffoldOurs("--language", name.toLowerCase());
    const [large, small] = [scaffold(), scaffold()];

    const [largeImport = NaN, smallImport = NaN, calls = NaN] = await once([
      importing(large, LARGE),
      importing(small, SMALL),
      creating(scaffold(), SMALL),
    ]);
    const exports = await once(
      [large, small].map(
        (project) => () => timed(ourProgram, project, "export", "--output", "out.csv"),
      ),
    );

    const linear = { atMost: LARGE / SMALL };
    const againstCalls = `${name}: import of 10,000 notes against a call for each`;
    printRow(againstCalls, "ms", [smallImport, calls], { atMost: 0.5 });
    printRow(`${name}: import of 100,000 against 10,000`, "ms", [largeImport, smallImport], linear);
    printRow(`${name}: export of 100,000 against 10,000`, "ms", exports, linear);
  }
}
